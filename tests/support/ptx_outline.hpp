#pragma once

#include <string>

#include "formats/debug_info.hpp"
#include "formats/ptx/reader.hpp"
#include "ptxsig/error.hpp"
#include "support/text.hpp"

namespace ptxsig::test {

inline std::string outline_of(const Image& image) {
  std::string text = fmt::format("image {}-{} {} {} {} unit {} debug {}\n", image.extent.begin, image.extent.end,
                                 to_string(image.version), to_string(image.target), image.address_size,
                                 image.unit.number, image.debug != nullptr);
  const auto spell = [](const DeclaredParam& param) {
    return to_string(param, param.align) + param.name + std::to_string(param.distance);
  };
  for (const Entry& entry : image.entries) {
    text += fmt::format("{} {} at {}, to {} ({}) shared {}\n", to_string(entry.linkage), entry.symbol, entry.position,
                        entry.body.end, joined(entry.params, ", ", spell), entry.resources.static_shared.value_or(1));
  }
  for (const Variable& variable : image.variables)
    text += fmt::format("{} {} at {}, {}\n", to_string(variable.linkage), variable.symbol, variable.position,
                        variable.size);
  for (const DeviceFunction& function : image.functions) text += fmt::format("function to {}\n", function.body.end);
  for (const DeviceFunction& function : image.declared_functions)
    text += fmt::format("declared {}\n", function.symbol.end);
  return text;
}

// All that the reader makes of the text, or its error, for comparing ways to read it.
inline std::string outline_of_ptx(std::string_view text, std::size_t piece_size, bool is_streamed) try {
  ptx::Reader reader("k.ptx", piece_size);
  const std::size_t step = std::max(piece_size, text.size() / 64);
  for (std::size_t size = step; is_streamed && size < text.size(); size += step)
    reader.advance(std::string(text.substr(0, size)));  // A copy, as a stream's bytes move.
  return joined(std::move(reader).finish(text), "", outline_of);
} catch (const Error& error) {
  return error.what();
}

}  // namespace ptxsig::test
