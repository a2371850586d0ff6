#include "formats/arch.hpp"

#include <array>
#include <charconv>

#include "ptxsig/error.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

bool take_number(std::string_view& text, std::uint16_t& number) {
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return failure == std::errc();
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// CUDA 13 renamed sm_101 to sm_110; it is outside the family of sm_100.
std::uint16_t current_number(Arch arch) { return arch.number == 101 ? 110 : arch.number; }

}  // namespace

std::optional<Arch> try_parse_arch(std::string_view text) noexcept {
  if (!take(text, "sm_") && !take(text, "compute_")) take(text, "sm");
  Arch arch;
  if (!take_number(text, arch.number) || arch.number > Arch::most_number) return std::nullopt;
  if (take(text, ".")) {
    std::uint16_t minor = 0;
    if (!take_number(text, minor) || minor > 9 || arch.number > 99) return std::nullopt;
    arch.number = static_cast<std::uint16_t>(arch.number * 10 + minor);
  }
  if (text == "a" || text == "f") arch.suffix = text.front();
  if (arch.number < Arch::least_number || (!text.empty() && arch.suffix == 0)) return std::nullopt;
  return arch;
}

Arch Arch::parse(std::string_view text) {
  if (const auto arch = try_parse_arch(text)) return *arch;
  throw Error(ErrorCode::usage, fmt::format("{} is not a GPU architecture; write it like sm_90", backquoted(text)));
}

std::optional<Version> try_parse_version(std::string_view text) noexcept {
  std::string_view rest = text;
  Version version;
  std::uint16_t patch = 0;
  const bool read = take_number(rest, version.major_number) &&
                    (!take(rest, ".") || take_number(rest, version.minor_number)) &&
                    (!take(rest, ".") || take_number(rest, patch));
  return read && rest.empty() && version ? std::optional(version) : std::nullopt;
}

Version Version::parse(std::string_view text) {
  if (const auto version = try_parse_version(text)) return *version;
  throw Error(ErrorCode::usage, fmt::format("{} is not a version; write it like 12.4", backquoted(text)));
}

std::string to_string(Arch arch) {
  if (!arch) return {};
  return "sm_" + std::to_string(arch.number) + (arch.suffix != 0 ? std::string(1, arch.suffix) : "");
}

std::string to_string(Version version) {
  return version ? fmt::format("{}.{}", version.major_number, version.minor_number) : "";
}

bool Code::runs_on(Arch gpu) const noexcept {
  const std::uint16_t built = current_number(target);
  const std::uint16_t running = current_number(gpu);
  if (target.suffix == 'a') return built == running;
  if (kind == ImageKind::cubin || target.suffix == 'f') return built / 10 == running / 10 && built <= running;
  return built <= running;
}

std::string Code::name() const {
  if (kind == ImageKind::cubin) return to_string(target);
  return target ? replaced(to_string(target), "sm_", "compute_") : "compute";
}

Version first_cuda_for(Version ptx) noexcept {
  struct Release {
    Version ptx, cuda;
  };
  // From the PTX ISA's release history.
  constexpr auto releases = std::to_array<Release>({
      {{1, 0}, {1, 0}},  {{1, 1}, {1, 1}},  {{1, 2}, {2, 0}},  {{1, 3}, {2, 1}},  {{1, 4}, {2, 2}},  {{2, 0}, {3, 0}},
      {{2, 1}, {3, 1}},  {{2, 2}, {3, 2}},  {{2, 3}, {4, 0}},  {{3, 0}, {4, 1}},  {{3, 1}, {5, 0}},  {{3, 2}, {5, 5}},
      {{4, 0}, {6, 0}},  {{4, 1}, {6, 5}},  {{4, 2}, {7, 0}},  {{4, 3}, {7, 5}},  {{5, 0}, {8, 0}},  {{6, 0}, {9, 0}},
      {{6, 1}, {9, 1}},  {{6, 2}, {9, 2}},  {{6, 3}, {10, 0}}, {{6, 4}, {10, 1}}, {{6, 5}, {10, 2}}, {{7, 0}, {11, 0}},
      {{7, 1}, {11, 1}}, {{7, 2}, {11, 2}}, {{7, 3}, {11, 3}}, {{7, 4}, {11, 4}}, {{7, 5}, {11, 5}}, {{7, 6}, {11, 6}},
      {{7, 7}, {11, 7}}, {{7, 8}, {11, 8}}, {{8, 0}, {12, 0}}, {{8, 1}, {12, 1}}, {{8, 2}, {12, 2}}, {{8, 3}, {12, 3}},
      {{8, 4}, {12, 4}}, {{8, 5}, {12, 5}}, {{8, 6}, {12, 7}}, {{8, 7}, {12, 8}}, {{8, 8}, {12, 9}}, {{9, 0}, {13, 0}},
      {{9, 1}, {13, 1}}, {{9, 2}, {13, 2}}, {{9, 3}, {13, 3}},
  });
  for (const Release& release : releases) {
    if (release.ptx >= ptx) return release.cuda;
  }
  return {};
}

}  // namespace ptxsig
