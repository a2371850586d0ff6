#pragma once

#include <map>
#include <span>
#include <string>

#include "formats/dwarf/tree.hpp"
#include "ptxsig/image.hpp"

// PTX holds its DWARF as lists of numbers. This turns them into the bytes that a cubin would have.
namespace ptxsig::ptx {

struct DebugSections {
  std::string info;
  std::string abbreviations;
  std::string strings;
  std::map<std::uint64_t, std::string> files;  // By the numbers that `.file` gives them.

  [[nodiscard]] dwarf::Sections views() const noexcept { return {info, abbreviations, strings}; }
};

// `directives` are the stretches of `text` with its `.file` and `.section` directives.
DebugSections assemble_debug_sections(std::string_view text, std::span<const Extent> directives);

}  // namespace ptxsig::ptx
