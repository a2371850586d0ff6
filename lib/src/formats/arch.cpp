#include "formats/arch.hpp"

#include <algorithm>
#include <charconv>

#include "formats/gpus.hpp"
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

std::vector<Arch> parse_gpus(std::string_view text) {
  std::vector<Arch> gpus;
  for (const std::string& word : split(replaced(replaced(text, ";", ","), " ", ","), ','))
    gpus.push_back(Arch::parse(word));
  if (gpus.empty()) gpus.push_back(Arch::parse(text));
  std::ranges::sort(gpus);
  gpus.erase(std::unique(gpus.begin(), gpus.end()), gpus.end());
  return gpus;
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
  const bool is_for_jetson = kind == ImageKind::cubin && is_jetson(target);
  if (target.suffix == 'a' || is_for_jetson) return built == running;
  if (kind == ImageKind::cubin || target.suffix == 'f') return built / 10 == running / 10 && built <= running;
  return target.number <= running;
}

std::string Code::name() const {
  if (kind == ImageKind::cubin) return to_string(target);
  return target ? replaced(to_string(target), "sm_", "compute_") : "compute";
}

}  // namespace ptxsig
