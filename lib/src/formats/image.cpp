#include "ptxsig/image.hpp"

#include <array>

#include "formats/arch.hpp"
#include "support/lines.hpp"
#include "support/text.hpp"

namespace ptxsig {

Location Image::locate(std::uint64_t position) const {
  if (!lines) return {.file = source, .member = unit.name};
  Location location = lines->locate(source, position);
  location.member = unit.name;
  static_cast<void>(content());  // Throws where a mapped file has changed, and the lines are wrong.
  return location;
}

bool Image::runs_on(Arch gpu) const noexcept { return !is_superseded && code_of(*this).runs_on(gpu); }

std::string Image::code_name() const { return code_of(*this).name(); }

std::string SkippedImage::code_name() const { return Code{kind, target}.name(); }

std::string_view to_string(Linkage linkage) noexcept {
  constexpr std::array<std::string_view, 5> names{"internal", "visible", "weak", "common", "extern"};
  return names[static_cast<std::size_t>(linkage)];
}

std::string_view to_string(ImageKind kind) noexcept { return kind == ImageKind::ptx ? "ptx" : "cubin"; }

}  // namespace ptxsig
