#include "formats/ptx/static_shared.hpp"

#include <algorithm>
#include <utility>

#include "formats/ptx/name_finder.hpp"
#include "formats/ptx/parse.hpp"
#include "formats/ptx/scan.hpp"
#include "formats/ptx/skipper.hpp"
#include "ptxsig/limits.hpp"
#include "support/syntax_fault.hpp"
#include "support/text.hpp"

namespace ptxsig::ptx {
namespace {

// A variable of the module, a function or a kernel: what may bring shared memory with it.
struct Holder {
  std::string_view name;
  Linkage linkage;
  std::uint64_t position;
  std::span<const Variable> variables;
  std::vector<std::size_t> uses{};  // Other holders.
  bool reaches_shared = !variables.empty();
  const Entry* last_reached_by = nullptr;
};

// Dynamic shared memory starts where the static ends, in every kernel of a module that has any.
std::uint32_t final_align_of(const Image& image) {
  constexpr std::uint32_t least = 16;
  std::uint32_t align = 1;
  for (const Variable& variable : image.variables) {
    if (variable.space == Space::shared && variable.size == 0) align = std::max({align, least, variable.align});
  }
  return align;
}

// ptxas puts variables one after the other, each at its alignment. What other modules can see comes first, and then all
// goes by its place in the text.
std::uint32_t size_of(std::span<const Holder*> holders, std::uint32_t final_align) {
  std::ranges::sort(holders, {}, [](const Holder* holder) {
    return std::pair(holder->linkage == Linkage::internal, holder->position);
  });
  std::uint64_t end = 0;
  const auto aligned = [&](std::uint64_t align) { return align > 1 ? (end + align - 1) / align * align : end; };
  for (const Holder* holder : holders) {
    for (const Variable& variable : holder->variables)
      end = aligned(variable.align) + std::min<std::uint64_t>(variable.size, UINT32_MAX);
  }
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(aligned(final_align), UINT32_MAX));
}

// The end of the `.loc` line that starts here; null where none does.
const char* past_line_directive(const char* at, const char* last) {
  const char* const end = *at == '.' ? scan_word(at + 1, last) : nullptr;
  return end != nullptr && ends_with_its_line({at, end}) ? std::find(end, last, '\n') : nullptr;
}

class StaticShared {
 public:
  StaticShared(const Image& image, std::string_view text, const SharedInBodies& in_bodies)
      : text_(text), in_bodies_(in_bodies), final_align_(final_align_of(image)) {
    for (const DeviceFunction& function : image.functions)
      holders_.push_back({text_of(function.symbol), function.linkage, function.body.begin, declared_in(function.body)});
    for (const Variable& variable : image.variables) {
      if (variable.space == Space::shared && variable.size != 0)
        holders_.push_back({variable.symbol, variable.linkage, variable.position, {&variable, 1}});
    }
    if (std::ranges::none_of(holders_, &Holder::reaches_shared)) return;
    follow_calls(image.functions);
    for (std::size_t i = 0; i < holders_.size(); ++i) {
      if (holders_[i].reaches_shared) finder_.add(holders_[i].name, i);
    }
  }

  std::uint32_t of(const Entry& entry) {
    const Holder own{entry.symbol, entry.linkage, entry.body.begin, declared_in(entry.body),
                     finder_.used_in(text_of(entry.body))};
    reached_.assign(1, &own);
    for (std::size_t i = 0; i < reached_.size(); ++i) {
      calls_ += reached_[i]->uses.size();
      for (const std::size_t used : reached_[i]->uses) {
        if (std::exchange(holders_[used].last_reached_by, &entry) != &entry) reached_.push_back(&holders_[used]);
      }
    }
    if (calls_ > limits::calls_to_shared_memory) {
      throw SyntaxFault{text_.data() + entry.position,
                        fmt::format("the kernels are past the limit of {} calls that lead to shared memory",
                                    limits::calls_to_shared_memory),
                        true};
    }
    std::erase_if(reached_, [](const Holder* holder) { return holder->variables.empty(); });
    return size_of(reached_, final_align_);
  }

 private:
  [[nodiscard]] std::string_view text_of(Extent extent) const { return extent.in(text_); }

  [[nodiscard]] std::span<const Variable> declared_in(Extent body) const {
    const auto found = in_bodies_.find(body.begin);
    return found != in_bodies_.end() ? std::span(found->second) : std::span<const Variable>();
  }

  // Leaves each function with those of its uses that lead to shared memory.
  void follow_calls(std::span<const DeviceFunction> functions) {
    NameFinder all;
    std::vector<std::size_t> pending;
    for (std::size_t i = 0; i < holders_.size(); ++i) {
      all.add(holders_[i].name, i);
      if (holders_[i].reaches_shared) pending.push_back(i);
    }
    std::vector<std::vector<std::size_t>> users(holders_.size());
    for (std::size_t i = 0; i < functions.size(); ++i) {
      for (const std::size_t used : all.used_in(text_of(functions[i].body))) users[used].push_back(i);
    }
    while (!pending.empty()) {
      const std::size_t used = pending.back();
      pending.pop_back();
      for (const std::size_t user : users[used]) {
        holders_[user].uses.push_back(used);
        if (!std::exchange(holders_[user].reaches_shared, true)) pending.push_back(user);
      }
    }
  }

  std::string_view text_;
  const SharedInBodies& in_bodies_;
  std::uint32_t final_align_;
  std::vector<Holder> holders_;  // The functions come first.
  NameFinder finder_;            // Of the holders that reach shared memory.
  std::vector<const Holder*> reached_;
  std::uint64_t calls_ = 0;
};

}  // namespace

std::vector<Variable> shared_variables_in(std::string_view body) {
  constexpr std::string_view keyword = ".shared";
  std::vector<Variable> variables;
  const char* const last = body.data() + body.size();
  const char* read = body.data();  // All before this has been read, comments and strings as such.
  bool is_at_statement = false;
  for (const char* at = find_word_start(read + 1, last, keyword); at != last;
       at = find_word_start(std::max(at + 1, read), last, keyword)) {
    while (read < at) {
      const char* end = past_comment_or_string(read, last);
      if (end == nullptr && is_at_statement) end = past_line_directive(read, last);
      if (end == nullptr && *read > ' ') is_at_statement = *read == ';' || *read == '{' || *read == '}' || *read == ':';
      read = end != nullptr ? end : read + 1;
    }
    if (read != at || !is_at_statement) continue;
    read = std::find(at, last, ';');
    std::ranges::move(parse_variables({at, read + (read != last ? 1 : 0)}), std::back_inserter(variables));
  }
  return variables;
}

void add_static_shared(Image& image, std::string_view text, const SharedInBodies& in_bodies) {
  if (image.entries.empty()) return;
  StaticShared shared(image, text, in_bodies);
  for (Entry& entry : image.entries) entry.resources.static_shared = shared.of(entry);
}

}  // namespace ptxsig::ptx
