#pragma once

#include <deque>
#include <string>

#include "formats/dwarf/tree.hpp"

namespace ptxsig::dwarf {

// The debug sections of an ELF file: unpacked where they are compressed, and in a host object with their offsets filled
// in.
class ElfSections {
 public:
  explicit ElfSections(std::string_view file);

  [[nodiscard]] const Sections& views() const noexcept { return sections_; }

 private:
  std::deque<std::string> copies_;
  Sections sections_;
};

}  // namespace ptxsig::dwarf
