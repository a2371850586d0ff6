#pragma once

#include <vector>

#include "ptxsig/image.hpp"

// What a kernel's instructions do with its parameters. docs/layout.md says what counts as proof.
namespace ptxsig::ptx {

// What instructions took some bytes for.
struct Meaning {
  enum class Kind : std::uint8_t { unknown, integer, floating, address, several };

  Kind kind = Kind::unknown;
  FloatFormat format = FloatFormat::none;
  std::uint8_t size = 0;
  std::uint64_t position = 0;  // Of the first instruction that shows it.

  void add(const Meaning& other) noexcept;
};

// A scalar that the body loads from a parameter.
struct ScalarUse {
  std::uint32_t param = 0;  // Among all that are declared, hidden ones too.
  std::uint32_t offset = 0;
  std::uint8_t size = 0;
  Meaning own{};
  Meaning pointee{};
  std::uint32_t stride = 0;  // Divides each variable part of the addresses that are made from it; 0 for none.
  std::uint16_t align = 0;   // Of the widest access through it.
  // What every access needs of it, and what some access does. A constant offset may make up for the rest.
  std::uint16_t least_align = 0;
  std::uint16_t most_align = 0;
  bool computes_with_elements = false;
  bool stores_results = false;
  bool escapes = false;          // It goes where it was not followed.
  std::uint64_t written_at = 0;  // The position of the first store through it; 0 for none.
};

struct BodyUses {
  std::vector<bool> is_used;  // For each declared parameter.
  std::vector<ScalarUse> scalars;
};

// `content` is the image's.
BodyUses uses_in(const Image& image, const Entry& entry, std::string_view content);

}  // namespace ptxsig::ptx
