#include "formats/releases.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "formats/arch.hpp"
#include "formats/gpus.hpp"
#include "ptxsig/error.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

struct Release {
  Version cuda, ptx;
  unsigned driver;  // The branch that came with it.
};

// From the PTX ISA's release history and the toolkit's release notes.
constexpr auto releases = std::to_array<Release>({
    {{1, 0}, {1, 0}, 0},    {{1, 1}, {1, 1}, 0},    {{2, 0}, {1, 2}, 0},    {{2, 1}, {1, 3}, 0},
    {{2, 2}, {1, 4}, 0},    {{2, 3}, {1, 4}, 0},    {{3, 0}, {2, 0}, 0},    {{3, 1}, {2, 1}, 0},
    {{3, 2}, {2, 2}, 0},    {{4, 0}, {2, 3}, 0},    {{4, 1}, {3, 0}, 0},    {{4, 2}, {3, 0}, 0},
    {{5, 0}, {3, 1}, 0},    {{5, 5}, {3, 2}, 0},    {{6, 0}, {4, 0}, 0},    {{6, 5}, {4, 1}, 0},
    {{7, 0}, {4, 2}, 346},  {{7, 5}, {4, 3}, 352},  {{8, 0}, {5, 0}, 367},  {{9, 0}, {6, 0}, 384},
    {{9, 1}, {6, 1}, 390},  {{9, 2}, {6, 2}, 396},  {{10, 0}, {6, 3}, 410}, {{10, 1}, {6, 4}, 418},
    {{10, 2}, {6, 5}, 440}, {{11, 0}, {7, 0}, 450}, {{11, 1}, {7, 1}, 455}, {{11, 2}, {7, 2}, 460},
    {{11, 3}, {7, 3}, 465}, {{11, 4}, {7, 4}, 470}, {{11, 5}, {7, 5}, 495}, {{11, 6}, {7, 6}, 510},
    {{11, 7}, {7, 7}, 515}, {{11, 8}, {7, 8}, 520}, {{12, 0}, {8, 0}, 525}, {{12, 1}, {8, 1}, 530},
    {{12, 2}, {8, 2}, 535}, {{12, 3}, {8, 3}, 545}, {{12, 4}, {8, 4}, 550}, {{12, 5}, {8, 5}, 555},
    {{12, 6}, {8, 5}, 560}, {{12, 7}, {8, 6}, 565}, {{12, 8}, {8, 7}, 570}, {{12, 9}, {8, 8}, 575},
    {{13, 0}, {9, 0}, 580}, {{13, 1}, {9, 1}, 590}, {{13, 2}, {9, 2}, 595}, {{13, 3}, {9, 3}, 610},
    {{13, 4}, {9, 4}, 615}, {{13, 5}, {9, 5}, 620},
});

constexpr unsigned least_driver = 346;
constexpr unsigned most_driver = 999;

bool looks_like_a_driver(Version version) {
  return version.major_number >= least_driver && version.major_number <= most_driver;
}

// Releases go on after the table's end, though not far.
bool is_release(Version version) {
  constexpr Version far_ahead{20, 20};
  const bool is_later = version > releases.back().cuda && version.major_number < far_ahead.major_number &&
                        version.minor_number < far_ahead.minor_number;
  return is_later || std::ranges::count(releases, version, &Release::cuda) != 0;
}

bool has_large_parameters(const Entry& entry) {
  return !entry.params.empty() && entry.params.back().offset + entry.params.back().size > small_parameter_space;
}

}  // namespace

Version parse_cuda_release(std::string_view text) {
  const Version version = Version::parse(text);
  if (is_release(version)) return version;
  if (!looks_like_a_driver(version))
    throw Error(ErrorCode::usage, fmt::format("{} is no release of CUDA; write it like 12.4", backquoted(text)));
  throw Error(ErrorCode::usage,
              fmt::format("{} is no release of CUDA\n  help: give it as the driver's own version", backquoted(text)),
              {}, Setting::driver);
}

Version cuda_of_driver(std::string_view text) {
  const std::optional<Version> version = try_parse_version(text);
  if (version && is_release(*version)) {
    throw Error(ErrorCode::usage,
                fmt::format("{} is no driver's version\n  help: give it as a release of CUDA", backquoted(text)), {},
                Setting::cuda);
  }
  if (!version || !looks_like_a_driver(*version))
    throw Error(ErrorCode::usage,
                fmt::format("{} is no driver's version; write it like 550 or 535.104.05", backquoted(text)));
  const auto newest_first = releases | std::views::reverse;
  return std::ranges::find_if(newest_first,
                              [&](const Release& release) { return release.driver <= version->major_number; })
      ->cuda;
}

unsigned first_driver_for(Version cuda) noexcept {
  const auto* found = std::ranges::lower_bound(releases, cuda, {}, &Release::cuda);
  return found != releases.end() ? found->driver : 0;
}

Version first_cuda_for(Version ptx) noexcept {
  const auto* found = std::ranges::lower_bound(releases, ptx, {}, &Release::ptx);
  // Since CUDA 11, PTX x.y has come with CUDA (x + 4).y, or a release or so later.
  return found != releases.end() ? found->cuda
                                 : Version{static_cast<std::uint16_t>(ptx.major_number + 4), ptx.minor_number};
}

Version first_cuda_for(Arch gpu) noexcept {
  constexpr Arch thor{110};
  constexpr Arch thors_first_name{101};
  const Version ptx = first_ptx_for(gpu.number == thor.number ? thors_first_name : Arch{gpu.number});
  // PTX names Blackwell one release before a driver knows it.
  constexpr Arch blackwell{100};
  return ptx ? std::max(first_cuda_for(ptx), gpu >= blackwell ? Version{12, 8} : Version{}) : Version{};
}

Version nearest_cuda_for(Arch gpu, Version cuda) noexcept {
  // The last GPU that each release's driver is the last for.
  constexpr auto last_releases =
      std::to_array<std::pair<std::uint16_t, Version>>({{13, {6, 5}}, {21, {9, 1}}, {37, {11, 4}}, {72, {13, 0}}});
  for (const auto& [last_gpu, last_cuda] : last_releases) {
    if (gpu.number <= last_gpu) return std::clamp(cuda, first_cuda_for(gpu), last_cuda);
  }
  return std::max(cuda, first_cuda_for(gpu));
}

DriverNeed driver_needed_by(const Image& image) {
  DriverNeed need;
  const auto raise = [&](Version cuda, std::string what) {
    if (cuda > need.cuda) need = {cuda, std::move(what)};
  };
  if (image.version) raise(first_cuda_for(image.version), "PTX " + to_string(image.version));
  // Cubins are compatible within a major release.
  if (image.toolkit) raise({image.toolkit.major_number, 0}, "a cubin from CUDA " + to_string(image.toolkit));
  if (image.kind == ImageKind::cubin && std::ranges::any_of(image.entries, has_large_parameters))
    raise({12, 1}, "a kernel with more than 4 KiB of parameters");
  if (image.storage.compression == Compression::zstd) raise({12, 4}, "an image that is compressed with zstd");
  if (image.storage.is_concatenated) raise({13, 4}, "a concatenated fatbin");
  return need;
}

}  // namespace ptxsig
