#include "formats/ptx/name_finder.hpp"

#include <algorithm>

#include "formats/ptx/scan.hpp"
#include "formats/ptx/skipper.hpp"

namespace ptxsig::ptx {
namespace {

// Tells code from comments and strings, for places that are given in order.
class CodeCursor {
 public:
  CodeCursor(const char* first, const char* last) : read_(first), slash_(first), quote_(first), last_(last) {}

  bool is_code(const char* at) {
    while (read_ <= at) {
      if (slash_ <= read_) slash_ = find_text(read_, last_, "/");
      if (quote_ <= read_) quote_ = find_text(read_, last_, "\"");
      const char* const next = std::min(slash_, quote_);
      if (next > at) return true;
      const char* const end = past_comment_or_string(next, last_);
      read_ = end != nullptr ? end : next + 1;
    }
    return false;
  }

 private:
  const char* read_;  // The end of the last comment or string.
  const char* slash_;
  const char* quote_;
  const char* last_;
};

}  // namespace

void NameFinder::add(std::string_view name, std::size_t number) {
  numbers_.emplace(name, number);
  const auto prefix = std::ranges::find(prefixes_, name.front(), [](std::string_view known) { return known.front(); });
  if (prefix == prefixes_.end()) {
    prefixes_.push_back(name);
  } else {
    *prefix = {prefix->begin(), std::ranges::mismatch(*prefix, name).in1};
  }
}

std::vector<NameFinder::Use> NameFinder::uses_in(std::string_view text) const {
  const char* const last = text.data() + text.size();
  std::vector<Use> uses;
  for (const std::string_view prefix : prefixes_) {
    CodeCursor cursor(text.data(), last);
    for (const char* at = text.data() + 1; (at = find_word_start(at, last, prefix)) != last;) {
      const std::string_view name(at, std::find_if_not(at + prefix.size(), last, is_word_char));
      const auto found = at[-1] != '.' && at[-1] != '%' ? numbers_.find(name) : numbers_.end();
      if (found != numbers_.end() && cursor.is_code(at)) uses.push_back({found->second, at});
      at += name.size();
    }
  }
  return uses;
}

}  // namespace ptxsig::ptx
