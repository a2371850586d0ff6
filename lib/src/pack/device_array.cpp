#include "pack/device_array.hpp"

#include <algorithm>

#include "ptxsig/error.hpp"
#include "support/text.hpp"
#include "types/judge.hpp"
#include "types/type.hpp"

namespace ptxsig {
namespace {

bool is_storage_for(const Type& pointee, const Type& element);

bool is_made_of(const Type& part, const Type& element) {
  const auto param_of = [](const Type& type) { return caller_param({}, static_type(type), Evidence::symbol); };
  return is_storage_for(part, element) || !judge(param_of(part), param_of(element)).error;
}

// Frameworks have no arrays of vectors or structs: they keep floats for a float4*, and bytes for a struct.
bool is_storage_for(const Type& pointee, const Type& element) {
  if (pointee.kind == Kind::vector || pointee.kind == Kind::array) {
    if (element.kind == Kind::structure) return element.size == pointee.size;
    return is_made_of(*pointee.element, element);
  }
  if (pointee.kind == Kind::opaque) return true;  // Only its name is known.
  const bool is_bytes = element.kind == Kind::integer && element.size == 1;
  if (pointee.kind != Kind::structure) return false;
  if (is_bytes || (element.kind == Kind::structure && element.size == pointee.size)) return true;
  return !pointee.fields.empty() &&
         std::ranges::all_of(pointee.fields, [&](const Field& field) { return is_made_of(*field.type, element); });
}

}  // namespace

TypeRef pointer_for(const Type& expected, const DeviceArray& array) {
  const bool is_storage = array.element && expected.kind == Kind::pointer && expected.element &&
                          is_storage_for(*expected.element, *array.element);
  return pointer_to(is_storage ? nullptr : array.element, false, sizeof array.address);
}

const char* array_fault(const Type& expected, const DeviceArray& array) noexcept {
  if (!array.on_device) return "the array is in host memory; copy it to the GPU";
  if (!array.contiguous) return "the array is not contiguous in C order, and the kernel gets only its address";
  if (expected.kind != Kind::pointer || !expected.element) return nullptr;
  if (array.read_only && !expected.read_only && !expected.element->name_is_alias) {
    return "the array is read-only, and the kernel may write to it";
  }
  const std::uint32_t align = expected.element->align;
  return align != 0 && (array.address & (align - 1)) != 0 ? "the array is not aligned for the kernel's type" : nullptr;
}

void require_array_fits(const Type& expected, const DeviceArray& array) {
  if (const char* fault = array_fault(expected, array)) throw Error(ErrorCode::value, fault);
  const Param given = caller_param({}, pointer_for(expected, array), Evidence::prototype);
  if (judge(caller_param({}, static_type(expected), Evidence::symbol), given).error) {
    throw Error(ErrorCode::mismatch, fmt::format("the kernel takes {}, the call passes {}",
                                                 backquoted(to_string(expected)), backquoted(to_string(*given.type))));
  }
}

}  // namespace ptxsig
