#include "formats/ptx/skipper.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "formats/ptx/scan.hpp"

// In a namespace of our own, so that a program can have another version.
#define hwy ptxsig_hwy

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/ptx/skipper.cpp"
#include <hwy/foreach_target.h>
// This must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ptxsig::ptx::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bits = std::uint64_t;
constexpr std::ptrdiff_t width = 64;

// One bit for each of 64 bytes.
struct Marks {
  Bits open = 0, close = 0, slash = 0, quote = 0, newline = 0;
};

HWY_INLINE Marks marks_of(const char* bytes) {
  const hn::CappedTag<std::uint8_t, width> tag;
  Marks marks;
  for (std::size_t lane = 0; lane < width; lane += hn::Lanes(tag)) {
    const auto vector = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(bytes) + lane);
    const auto bits_of = [&](std::uint8_t byte) HWY_ATTR {
      Bits bits = 0;
      hn::StoreMaskBits(tag, hn::Eq(vector, hn::Set(tag, byte)), reinterpret_cast<std::uint8_t*>(&bits));
      return bits << lane;
    };
    marks.open |= bits_of('{');
    marks.close |= bits_of('}');
    marks.slash |= bits_of('/');
    marks.quote |= bits_of('"');
    marks.newline |= bits_of('\n');
  }
  return marks;
}

// Whether the bytes hold none of { } / and ". Each of those has other low bits, so one table look-up finds all four.
// Slot 0 holds 1, so that a NUL does not match.
HWY_INLINE bool has_no_marks(const char* bytes, std::size_t count) {
  const hn::CappedTag<std::uint8_t, width> tag;
  alignas(16) static constexpr std::array<std::uint8_t, 16> by_low_bits{1, 0, '"', 0,   0, 0,   0, 0,
                                                                        0, 0, 0,   '{', 0, '}', 0, '/'};
  if (hn::Lanes(tag) < by_low_bits.size()) return false;  // With no vectors, there is no such look-up.
  const auto table = hn::LoadDup128(tag, by_low_bits.data());
  auto least = hn::Set(tag, 0xff);
  for (std::size_t lane = 0; lane < count; lane += hn::Lanes(tag)) {
    const auto vector = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(bytes) + lane);
    least = hn::Min(least, hn::Xor(vector, hn::TableLookupBytes(table, hn::And(vector, hn::Set(tag, 0x0f)))));
  }
  return hn::AllFalse(tag, hn::Eq(least, hn::Zero(tag)));
}

struct Progress {
  std::int64_t depth = 1;
  Bits in_comment = 0;  // 1 while a line comment runs on from the bytes before.
};

enum class Stop : std::uint8_t { none, closed, interrupted };

// Follows 64 bytes, and reads one more. It stops at the closing brace, or at a string or a lone slash.
HWY_INLINE Stop follow(const char* bytes, Progress& progress, int& stop_at) {
  const Marks marks = marks_of(bytes);
  Bits code = ~Bits{0};
  Bits interruptions = 0;
  if ((marks.slash | marks.quote | progress.in_comment) != 0) {
    const Bits slash_follows = (marks.slash >> 1U) | (Bits{bytes[width] == '/'} << 63U);
    const Bits starts = marks.slash & slash_follows;
    // Subtracting a comment's start from the newlines borrows all the way to the newline that ends it. XOR with the two
    // operands leaves the bits that were borrowed from, and no loop is needed. The lowest bit is on the left:
    //
    //   text               a / / x { N b      N is a newline
    //   starts             . 1 . . . . .
    //   newline            . . . . . 1 .
    //   newline - starts   . 1 1 1 1 . .
    //   borrows            . . 1 1 1 1 .
    //   comments           . 1 1 1 1 . .
    const Bits borrows = (marks.newline - starts - progress.in_comment) ^ marks.newline ^ starts;
    const Bits comments = (borrows | starts) & ~marks.newline;
    progress.in_comment = comments >> 63U;
    interruptions = (marks.slash | marks.quote) & ~comments;
    // What follows the first string or lone slash is for the caller: x - 1 sets the bits below x's lowest.
    code = ~comments & (interruptions - 1) & ~interruptions;
  }
  const Bits open = marks.open & code;
  const Bits close = marks.close & code;

  // The same borrow clears each '}' that has a '{' since the one before it. Only one that is left can end the block,
  // and vector operands, the common braces, leave none:
  //
  //   text           { a } b }
  //   close - open   1 1 . . 1
  //   unpaired       . . . . 1
  //
  // An inner block that is already open counts as one more '{'.
  const Bits unpaired = (close - open - Bits{progress.depth > 1}) & close;
  if (HWY_LIKELY(unpaired == 0)) {
    progress.depth += static_cast<std::int64_t>(hwy::PopCount(open)) - static_cast<std::int64_t>(hwy::PopCount(close));
  } else {
    for (Bits braces = open | close; braces != 0; braces &= braces - 1) {
      stop_at = std::countr_zero(braces);
      progress.depth += ((open >> static_cast<unsigned>(stop_at)) & 1U) != 0 ? 1 : -1;
      if (progress.depth == 0) return Stop::closed;
    }
  }
  if (HWY_LIKELY(interruptions == 0)) return Stop::none;
  stop_at = std::countr_zero(interruptions);
  progress.in_comment = 0;
  return Stop::interrupted;
}

const char* past_interruption(const char* at, const char* last) {
  if (*at == '"') return scan_string(at, last);
  return last - at >= 2 && at[1] == '*' ? scan_block_comment(at, last) : at + 1;
}

// Follows whole runs of 64 bytes, until one stops it or too few are left.
HWY_INLINE Stop follow_all(const char*& at, const char* last, Progress& progress, int& stop_at) {
  constexpr std::ptrdiff_t stride = 8 * width;
  constexpr std::ptrdiff_t read_ahead = 4096;  // The processor's own prefetcher stops at each page.
  while (last - at > stride) {
    const char* const ahead = last - at > read_ahead + stride ? at + read_ahead : at;
    for (std::ptrdiff_t i = 0; i < stride; i += width) __builtin_prefetch(ahead + i);
    if (progress.in_comment == 0 && has_no_marks(at, stride)) {
      at += stride;
      continue;
    }
#pragma GCC unroll 8
    for (std::ptrdiff_t i = 0; i < stride; i += width, at += width) {
      if (const Stop stop = follow(at, progress, stop_at); stop != Stop::none) return stop;
    }
  }
  for (; last - at > width; at += width) {
    if (const Stop stop = follow(at, progress, stop_at); stop != Stop::none) return stop;
  }
  return Stop::none;
}

[[maybe_unused]] const char* skip(const char* first, const char* last) {
  Progress progress;
  const char* at = first + 1;
  while (at != nullptr) {
    int stop_at = 0;
    Stop stop = follow_all(at, last, progress, stop_at);
    if (stop == Stop::none) {
      std::array<char, width + 1> padded{};
      std::memcpy(padded.data(), at, static_cast<std::size_t>(last - at));
      stop = follow(padded.data(), progress, stop_at);
    }
    if (stop != Stop::interrupted) return stop == Stop::closed ? at + stop_at + 1 : nullptr;
    at = past_interruption(at + stop_at, last);
  }
  return nullptr;
}

// Vectors find where the first and the last byte are right, which leaves few places to compare.
[[maybe_unused]] const char* find(const char* first, const char* last, std::string_view text, bool starts_word) {
  const hn::CappedTag<std::uint8_t, width> tag;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(tag));
  const auto size = std::ssize(text);
  const auto load = [&](const char* at) HWY_ATTR { return hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(at)); };
  const auto front = hn::Set(tag, static_cast<std::uint8_t>(text.front()));
  const auto back = hn::Set(tag, static_cast<std::uint8_t>(text.back()));
  const auto candidates = [&](const char* at)
                              HWY_ATTR { return hn::And(hn::Eq(load(at), front), hn::Eq(load(at + size - 1), back)); };
  const auto has_candidates = [&](const char* at) HWY_ATTR {
    return !hn::AllFalse(tag, hn::Or(hn::Or(candidates(at), candidates(at + lanes)),
                                     hn::Or(candidates(at + 2 * lanes), candidates(at + 3 * lanes))));
  };
  const auto is_at = [&](const char* at) {
    return *at == text.front() && !(starts_word && is_word_char(at[-1])) && std::string_view(at, text.size()) == text;
  };

  const char* at = first;
  for (; last - at >= 4 * lanes + size; at += 4 * lanes) {
    if (HWY_LIKELY(!has_candidates(at))) continue;
    for (const char* part = at; part != at + 4 * lanes; part += lanes) {
      Bits bits = 0;
      hn::StoreMaskBits(tag, candidates(part), reinterpret_cast<std::uint8_t*>(&bits));
      for (; bits != 0; bits &= bits - 1) {
        if (is_at(part + std::countr_zero(bits))) return part + std::countr_zero(bits);
      }
    }
  }
  for (; last - at >= size; ++at) {
    at = static_cast<const char*>(std::memchr(at, text.front(), static_cast<std::size_t>(last - at - size + 1)));
    if (at == nullptr) break;
    if (is_at(at)) return at;
  }
  return last;
}

}  // namespace
}  // namespace ptxsig::ptx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ptxsig::ptx {

// Highway's own dispatch lives in a shared library that takes longer to load than a small file takes to inspect.
std::vector<Skipper> available_skippers() {
  std::vector<Skipper> skippers;
#if HWY_ARCH_X86
  __builtin_cpu_init();
  [[maybe_unused]] const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#if HWY_TARGETS & HWY_AVX3
  if (has_avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    skippers.push_back({"AVX-512", N_AVX3::skip, N_AVX3::find});
  }
#endif
#if HWY_TARGETS & HWY_AVX2
  if (has_avx2) skippers.push_back({"AVX2", N_AVX2::skip, N_AVX2::find});
#endif
#if HWY_TARGETS & HWY_SSSE3
  if (__builtin_cpu_supports("ssse3")) skippers.push_back({"SSSE3", N_SSSE3::skip, N_SSSE3::find});
#endif
#endif
  skippers.push_back({"baseline", HWY_STATIC_DISPATCH(skip), HWY_STATIC_DISPATCH(find)});
  return skippers;
}

namespace {

const Skipper& best_skipper() {
  static const Skipper best = available_skippers().front();
  return best;
}

}  // namespace

const char* skip_block(const char* first, const char* last) {
  return first != last && *first == '{' ? best_skipper().skip(first, last) : nullptr;
}

const char* find_text(const char* first, const char* last, std::string_view text) {
  return best_skipper().find(first, last, text, false);
}

const char* find_word_start(const char* first, const char* last, std::string_view text) {
  return best_skipper().find(first, last, text, true);
}

}  // namespace ptxsig::ptx
#endif
