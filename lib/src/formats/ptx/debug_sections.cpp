#include "formats/ptx/debug_sections.hpp"

#include <cstring>
#include <unordered_map>

#include "formats/ptx/grammar.hpp"
#include "formats/ptx/messages.hpp"
#include "ptxsig/text.hpp"
#include "support/numbers.hpp"

namespace ptxsig::ptx {
namespace grammar {

// clang-format off
// .file 1 "k.cu", 1700000000, 320
struct file_number : plus<digit> {};
struct file_path : quoted {};
struct file_directive : seq<directive<".file">, token<file_number>, token<file_path>> {};

// .section .debug_info { .b8 1, 2  .b32 .debug_abbrev  label: .b64 label+4 }
struct section_name : any_word<".debug_info", ".debug_abbrev", ".debug_str"> {};
struct data_width : any_word<".b8", ".b16", ".b32", ".b64"> {};
struct data_number : seq<opt<one<'-'>>, number> {};
struct data_label : sor<dotted_word, name> {};
struct data_term : token<sor<data_number, data_label>> {};
struct data_sign : one<'+', '-'> {};
struct datum : list<data_term, token<data_sign>> {};
struct data : seq<token<data_width>, list<datum, mark<','>>> {};
struct label_name : name {};
struct label : seq<token<label_name>, mark<':'>> {};
struct wanted_section : seq<directive<".section">, token<section_name>, mark<'{'>, star<sor<data, label>>, mark<'}'>> {};

struct other_text : token<sor<block, quoted, word, not_one<'{'>>> {};
struct debug_directives : until<eof, sor<file_directive, wanted_section, seq<not_at<section_name>, other_text>>> {};
// clang-format on

}  // namespace grammar

namespace {

// Each method takes the matched text, and is named after its rule.
class Assembler {
 public:
  void file_number(std::string_view match) { file_number_ = number_in(match); }

  void file_path(std::string_view match) {
    sections_.files[file_number_] = replaced(match.substr(1, match.size() - 2), "\\\\", "\\");
  }

  void section_name(std::string_view match) {
    section_ = &sections_.strings;
    if (match == ".debug_info") section_ = &sections_.info;
    if (match == ".debug_abbrev") section_ = &sections_.abbreviations;
  }

  void data_width(std::string_view match) { width_ = number_in(match.substr(2)) / 8; }
  void data_sign(std::string_view match) { subtracts_ = match == "-"; }
  void data_number(std::string_view match) { sum_ += subtracts_ ? 0 - number_in(match) : number_in(match); }
  void data_label(std::string_view match) { uses_.push_back({match, section_, section_->size(), width_, subtracts_}); }
  void label_name(std::string_view match) { labels_[match] = section_->size(); }

  void datum(std::string_view /*match*/) {
    section_->append(reinterpret_cast<const char*>(&sum_), width_);
    sum_ = 0;
    subtracts_ = false;
  }

  // A section's own name stands for its start. The labels of code have no bearing on types, and count as 0 too.
  DebugSections finish() && {
    for (const auto& [label, section, offset, width, subtracts] : uses_) {
      const auto found = labels_.find(label);
      if (found == labels_.end() || offset + width > section->size()) continue;
      std::uint64_t value = 0;
      std::memcpy(&value, section->data() + offset, width);
      value += subtracts ? 0 - found->second : found->second;
      std::memcpy(section->data() + offset, &value, width);
    }
    return std::move(sections_);
  }

 private:
  struct LabelUse {
    std::string_view label;
    std::string* section;
    std::size_t offset;
    std::size_t width;
    bool subtracts;
  };

  static std::uint64_t number_in(std::string_view text) {
    if (text.starts_with('-')) return 0 - number_in(text.substr(1));
    std::uint64_t number = 0;
    read_decimal_or_hex(text, number);
    return number;
  }

  DebugSections sections_;
  std::string* section_ = &sections_.info;
  std::unordered_map<std::string_view, std::uint64_t> labels_;
  std::vector<LabelUse> uses_;
  std::uint64_t file_number_ = 0;
  std::uint64_t sum_ = 0;
  std::size_t width_ = 1;
  bool subtracts_ = false;
};

template <class Rule>
struct Action : peg::nothing<Rule> {};

#define PTXSIG_ACTION(rule) \
  template <>               \
  struct Action<grammar::rule> : call<&Assembler::rule> {}

PTXSIG_ACTION(file_number);
PTXSIG_ACTION(file_path);
PTXSIG_ACTION(section_name);
PTXSIG_ACTION(data_width);
PTXSIG_ACTION(data_sign);
PTXSIG_ACTION(data_number);
PTXSIG_ACTION(data_label);
PTXSIG_ACTION(label_name);
PTXSIG_ACTION(datum);

}  // namespace

DebugSections assemble_debug_sections(std::string_view text, std::span<const Extent> directives) {
  Assembler assembler;
  try {
    for (const Extent directive : directives) {
      if (!run_grammar<grammar::debug_directives, Action>(directive.in(text), assembler))
        dwarf::refuse_damage("a section holds something other than numbers and labels");
    }
  } catch (const SyntaxFault& fault) {
    dwarf::refuse_damage(fault.cause);
  }
  return std::move(assembler).finish();
}

}  // namespace ptxsig::ptx
