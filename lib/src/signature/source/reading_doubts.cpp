#include "signature/source/reading_doubts.hpp"

#include <algorithm>
#include <filesystem>

#include "support/text.hpp"
#include "types/type.hpp"

namespace ptxsig {
namespace {

// Empty where there is none.
std::string file_newer_than(const std::string& output, const ListedSource& source, const Includes& includes) {
  std::error_code unknown;
  const auto built_at = std::filesystem::last_write_time(output, unknown);
  if (unknown) return {};
  const auto is_newer = [&](const std::string& path) {
    return std::filesystem::last_write_time(path, unknown) > built_at;
  };
  if (is_newer(source.path)) return source.path;
  for (const auto& [path, content] : includes.files()) {
    if (content && is_newer(path)) return path;
  }
  return {};
}

bool has_packed_bit_field(const Type& type) {
  const auto is_bit_field = [](const Field& field) { return field.bit_width != 0; };
  return std::ranges::any_of(type.fields, is_bit_field) && is_packed(type);
}

// In or behind any parameter; null where there is none.
const Type* class_with_packed_bit_field(const Reading& reading) {
  std::vector<TypeRef> roots;
  for (const Declaration& function : reading.functions) {
    for (const Param& param : function.prototype.params) {
      if (param.type) roots.push_back(param.type);
    }
  }
  for (const Type* type : reachable_types(roots)) {
    if (has_packed_bit_field(*type)) return type;
  }
  return nullptr;
}

}  // namespace

Findings doubts_about(const ListedSource& source, const Includes& includes, const Reading& reading) {
  Findings notes;
  if (const std::string newer = file_newer_than(source.output, source, includes); !newer.empty()) {
    notes.emplace_back(
        Rule::not_checked, "",
        fmt::format("{} was changed after it was built, so its types may not be those of the code", printable(newer)),
        Location{newer}, "build it again");
  }
  // Their PTX does not show which of the two wrote it.
  const bool is_compiler_known = source.options.compiler != Compiler::automatic || !source.options.build_folder.empty();
  if (const Type* packed = is_compiler_known ? nullptr : class_with_packed_bit_field(reading)) {
    notes
        .emplace_back(Rule::not_checked, "",
                      fmt::format("{} is packed and has bit-fields, which nvcc and NVRTC lay out differently",
                                  backquoted(to_string(*packed))),
                      Location{reading.path}, "give its .cu file, and name the compiler that built it")
        .setting = Setting::compiler;
  }
  return notes;
}

}  // namespace ptxsig
