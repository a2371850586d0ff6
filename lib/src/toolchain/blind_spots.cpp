#include "toolchain/blind_spots.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace ptxsig {
namespace {

#ifdef __aarch64__
constexpr bool runs_on_arm = true;
#else
constexpr bool runs_on_arm = false;
#endif

// As in `struct Tile : Layout<Row> {`.
bool has_template_base(std::string_view text) {
  for (const std::string_view keyword : {"struct ", "class "}) {
    for (std::size_t at = 0; (at = text.find(keyword, at)) != std::string_view::npos;) {
      const std::size_t end = text.find_first_of("{;", at);
      if (end == std::string_view::npos) break;
      const std::string head = replaced(text.substr(at, end - at), "::", "");
      const std::size_t colon = head.find(':');
      if (text[end] == '{' && colon != std::string::npos && head.find('<', colon) != std::string::npos) return true;
      at = end;
    }
  }
  return false;
}

}  // namespace

Findings doubts_about_nvrtc(const std::string& name, const Includes& includes) {
  if (std::ranges::none_of(includes.texts(), has_template_base)) return {};
  return {Finding(Rule::not_checked, "",
                  fmt::format("{} has classes with templates for bases, and NVRTC does not show those that are empty",
                              printable(name)),
                  {name}, "compile it with nvcc", Setting::compiler)};
}

Findings doubts_about_host(const std::string& name, const Includes& includes, Host host) {
  constexpr std::array<std::string_view, 5> macros{"__aarch64__", "__arm64__", "__ARM_", "__x86_64__", "__amd64__"};
  if (host != Host::linux_aarch64 || runs_on_arm) return {};
  const auto* macro = std::ranges::find_if(macros, [&](std::string_view word) { return includes.has_text(word); });
  if (macro == macros.end()) return {};
  return {Finding(Rule::not_checked, "",
                  fmt::format("{} looks at `{}`, and was read with the macros of this machine's processor",
                              printable(name), *macro),
                  {name}, "check it on an Arm machine")};
}

}  // namespace ptxsig
