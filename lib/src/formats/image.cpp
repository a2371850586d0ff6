#include "ptxsig/image.hpp"

#include <array>

#include "formats/arch.hpp"
#include "support/lines.hpp"
#include "support/text.hpp"

namespace ptxsig {

Location Image::locate(std::uint64_t position) const {
  return lines ? lines->locate(source, position) : Location{source};
}

bool Image::runs_on(Arch gpu) const noexcept { return code_of(*this).runs_on(gpu); }

std::string Image::code_name() const { return code_of(*this).name(); }

std::string_view to_string(Space space) noexcept {
  constexpr std::array<std::string_view, 6> names{"", "generic", "global", "const", "shared", "local"};
  return names[static_cast<std::size_t>(space)];
}

std::string_view to_string(Linkage linkage) noexcept {
  constexpr std::array<std::string_view, 5> names{"internal", "visible", "weak", "common", "extern"};
  return names[static_cast<std::size_t>(linkage)];
}

std::string_view to_string(ImageKind kind) noexcept { return kind == ImageKind::ptx ? "ptx" : "cubin"; }

std::string to_string(const DeclaredParam& param) {
  if (param.type.type_class == PtxClass::unrecorded) return {};
  std::string text;
  if (param.align > param.type.size * param.lanes && param.size != 0) text += fmt::format(".align {} ", param.align);
  if (param.lanes > 1) text += fmt::format(".v{} ", param.lanes);
  text += param.type.name;
  if (param.array_length != 0) text += fmt::format("[{}]", param.array_length);
  if (param.points_to != Space::none) text += " .ptr";
  if (param.points_to > Space::generic) text += fmt::format(" .{}", to_string(param.points_to));
  return text;
}

}  // namespace ptxsig
