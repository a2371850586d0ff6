#include <fnmatch.h>
#include <sched.h>

#include <algorithm>
#include <cfenv>
#include <clocale>
#include <cstdlib>

#include "ptxsig/parallel.hpp"
#include "ptxsig/text.hpp"
#include "support/rounding.hpp"

// Single calls that standard C++ has no form of.
namespace ptxsig {

std::size_t worker_count() {
  // The affinity mask, unlike hardware_concurrency, respects taskset and containers' cpusets.
  static const std::size_t count = [] {
    constexpr int most = 16;  // Each worker holds an unpacked image.
    cpu_set_t cpus;
    const int available = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : most;
    return static_cast<std::size_t>(std::clamp(available, 1, most));
  }();
  return count;
}

bool matches_glob(const std::string& pattern, const std::string& text) noexcept {
  return ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

// strtod, unlike from_chars, follows the rounding mode, which is what shows whether the text is exactly a double.
std::optional<double> parse_rounded(const std::string& text, int mode) {
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  const int old_mode = std::fegetround();
  char* end = nullptr;
  std::fesetround(mode);
  const double number = strtod_l(text.c_str(), &end, c_locale);
  std::fesetround(old_mode);
  return !text.empty() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace ptxsig
