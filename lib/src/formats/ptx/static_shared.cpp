#include "formats/ptx/static_shared.hpp"

#include <map>
#include <variant>

#include "formats/ptx/parse.hpp"
#include "formats/ptx/skipper.hpp"

namespace ptxsig::ptx {
namespace {

bool is_static_shared(const Variable& variable) { return variable.space == Space::shared && variable.size != 0; }

// ptxas puts variables one after the other, each at its alignment.
class Placement {
 public:
  void add(const Variable& variable) {
    end_ = aligned(variable.align) + std::min<std::uint64_t>(variable.size, UINT32_MAX);
  }

  void add_those_in(std::string_view body) {
    const char* const last = body.data() + body.size();
    const char* read = body.data();  // All before this has been read, comments and strings as such.
    char before = 0;
    for (const char* at = find_shared_keyword(read + 1, last); at != last;
         at = find_shared_keyword(std::max(at + 1, read), last)) {
      while (read < at) {
        const char* const end = past_comment_or_string(read, last);
        if (end == nullptr && *read > ' ') before = *read;
        read = end != nullptr ? end : read + 1;
      }
      if (read != at || !contains("{};:", {&before, 1})) continue;
      read = std::find(at, last, ';');
      for (const Variable& variable : parse_variables({at, read + (read != last ? 1 : 0)})) add(variable);
    }
  }

  [[nodiscard]] std::uint32_t size(std::uint32_t align) const {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(aligned(align), UINT32_MAX));
  }

 private:
  [[nodiscard]] std::uint64_t aligned(std::uint64_t align) const {
    return align > 1 ? (end_ + align - 1) / align * align : end_;
  }

  std::uint64_t end_ = 0;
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

std::uint32_t declared_in(std::string_view text, Extent body, std::uint32_t align) {
  Placement placement;
  placement.add_those_in(text.substr(body.begin, body.end - body.begin));
  return placement.size(align);
}

}  // namespace

void add_static_shared(Image& image, std::string_view text) {
  const auto declares_any = [&](const DeviceFunction& function) { return declared_in(text, function.body, 1) != 0; };
  if (std::ranges::any_of(image.variables, is_static_shared) || std::ranges::any_of(image.functions, declares_any))
    return;
  const std::uint32_t align = final_align_of(image);
  for (Entry& entry : image.entries) entry.resources.static_shared = declared_in(text, entry.body, align);
}

StaticShared::StaticShared(const Image& image) : bodies_(image), final_align_(final_align_of(image)) {
  for (const Variable& variable : image.variables) {
    if (is_static_shared(variable)) module_variables_.emplace(variable.symbol, &variable);
  }
}

std::uint32_t StaticShared::of(const Entry& entry) const {
  // What other modules can see comes first, and then all goes by its place in the text.
  std::map<std::pair<bool, std::uint64_t>, std::variant<const Variable*, Extent>> in_order;
  const auto add = [&](Linkage linkage, std::uint64_t position, auto part) {
    in_order.try_emplace({linkage == Linkage::internal, position}, part);
  };
  const auto note_variable = [&](std::string_view name) {
    const auto found = name.front() != '%' ? module_variables_.find(name) : module_variables_.end();
    if (found != module_variables_.end()) add(found->second->linkage, found->second->position, found->second);
  };
  add(entry.linkage, entry.body.begin, entry.body);
  for (const DeviceFunction* function : bodies_.for_each_reached_name(entry, note_variable))
    add(function->linkage, function->body.begin, function->body);

  Placement placement;
  for (const auto& [place, part] : in_order) {
    if (const auto* variable = std::get_if<const Variable*>(&part)) placement.add(**variable);
    if (const auto* body = std::get_if<Extent>(&part)) placement.add_those_in(bodies_.text_of(*body));
  }
  return placement.size(final_align_);
}

}  // namespace ptxsig::ptx
