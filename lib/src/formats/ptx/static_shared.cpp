#include "formats/ptx/static_shared.hpp"

#include <algorithm>
#include <utility>

#include "formats/ptx/parse.hpp"
#include "formats/ptx/scan.hpp"
#include "formats/ptx/shared_holders.hpp"
#include "formats/ptx/skipper.hpp"

namespace ptxsig::ptx {
namespace {

bool is_dynamic_shared(const Variable& variable) { return variable.space == Space::shared && variable.size == 0; }

// Dynamic shared memory starts where the static ends, in every kernel of a module that has any.
std::uint32_t final_align_of(const Image& image) {
  constexpr std::uint32_t least = 16;
  std::uint32_t align = 1;
  for (const Variable& variable : image.variables) {
    if (is_dynamic_shared(variable)) align = std::max({align, least, variable.align});
  }
  return align;
}

// ptxas puts variables one after the other, each at its alignment.
std::uint32_t size_of(std::span<const Variable* const> variables, std::uint32_t final_align) {
  std::uint64_t end = 0;
  const auto aligned = [&](std::uint64_t align) { return align > 1 ? (end + align - 1) / align * align : end; };
  for (const Variable* variable : variables)
    end = aligned(variable->align) + std::min<std::uint64_t>(variable->size, UINT32_MAX);
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(aligned(final_align), UINT32_MAX));
}

// What other modules can see comes first, and then all goes by its place in the text. For a debug target, the most
// aligned come first.
std::vector<const Variable*> in_order(std::span<Holder> holders, bool is_debug_target) {
  std::ranges::sort(holders, {}, [](const Holder& holder) {
    return std::pair(holder.linkage == Linkage::internal, holder.position);
  });
  std::vector<const Variable*> variables;
  for (const Holder& holder : holders) {
    for (const Variable& variable : holder.variables) variables.push_back(&variable);
  }
  if (is_debug_target) std::ranges::stable_sort(variables, std::greater(), &Variable::align);
  return variables;
}

// The end of the `.loc` line that starts here; null where none does.
const char* past_line_directive(const char* at, const char* last) {
  const char* const end = *at == '.' ? scan_word(at + 1, last) : nullptr;
  return end != nullptr && ends_with_its_line({at, end}) ? std::find(end, last, '\n') : nullptr;
}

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

void add_static_shared(Image& image, std::string_view text, const SharedInBodies& in_bodies, bool is_debug_target) {
  if (image.entries.empty()) return;
  SharedHolders all(image, text, in_bodies);
  const std::uint32_t final_align = final_align_of(image);
  NameFinder dynamic_arrays;
  for (const Variable& variable : image.variables) {
    if (is_debug_target && is_dynamic_shared(variable)) dynamic_arrays.add(variable.symbol, 0);
  }
  for (std::size_t i = 0; i < image.entries.size(); ++i) {
    Entry& entry = image.entries[i];
    std::vector<Holder> holders = all.reached_by(i);
    // For a debug target, what kernels may have in common has one address in all of them, which ptxas chooses.
    const bool reaches_only_some = !holders.empty() && holders.size() != all.count();
    if (is_debug_target && (reaches_only_some || !dynamic_arrays.uses_in(entry.body.in(text)).empty())) continue;
    if (const auto own = declared_in(entry.body, in_bodies); !own.empty())
      holders.push_back({entry.linkage, entry.body.begin, own});
    entry.resources.static_shared = size_of(in_order(holders, is_debug_target), is_debug_target ? 1 : final_align);
  }
}

}  // namespace ptxsig::ptx
