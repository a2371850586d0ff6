#pragma once

#include <string_view>
#include <vector>

// Windows programs and DLLs, as Microsoft's PE Format describes them.
namespace ptxsig::binary {

struct PeSection {
  std::string_view name;  // Cut to eight characters.
  std::string_view content;
  bool is_code = false;
};

bool is_pe(std::string_view bytes);

// An object file of x86, x64 or Arm64.
bool is_coff(std::string_view bytes);

std::vector<PeSection> pe_sections(std::string_view bytes);

}  // namespace ptxsig::binary
