#include "pack/device_array.hpp"

#include "ptxsig/error.hpp"
#include "support/text.hpp"
#include "types/judge.hpp"
#include "types/type.hpp"

namespace ptxsig {

bool is_storage_for(const Type& pointee, const Type& element) {
  if (pointee.kind == Kind::opaque) return true;  // Only its name is known.
  if (without_arrays(pointee).kind == Kind::structure && element.kind == Kind::integer && element.size == 1)
    return true;
  if (element.kind == Kind::structure && element.size != pointee.size) return false;
  return !Judge().array(pointee, element).is_different();
}

TypeRef pointer_for(const Type& expected, const DeviceArray& array) {
  const bool is_storage = array.element && expected.kind == Kind::pointer && expected.element &&
                          is_storage_for(*expected.element, *array.element);
  return pointer_to(is_storage ? nullptr : array.element, false, sizeof array.address);
}

const char* array_fault(const Type& expected, const DeviceArray& array, const Access* body) noexcept {
  if (!array.on_device) return "the array is in host memory; copy it to the GPU";
  if (!array.contiguous && array.fortran_order)
    return "the array is not contiguous in C order, but in Fortran's; pass its transpose (.T), or a copy in C order";
  if (!array.contiguous) return "the array is not contiguous in C order, and the kernel gets only its address";
  if (body != nullptr)
    return array.read_only && body->is_written ? "the array is read-only, and the kernel writes to it" : nullptr;
  if (expected.kind != Kind::pointer || !expected.element) return nullptr;
  if (array.read_only && !expected.read_only && !expected.element->name_is_alias) {
    return "the array is read-only, and the kernel may write to it";
  }
  const std::uint32_t align = expected.element->align;
  return align != 0 && (array.address & (align - 1)) != 0 ? "the array is not aligned for the kernel's type" : nullptr;
}

void require_array_fits(const Type& field, const DeviceArray& array) {
  if (const char* fault = array_fault(field, array)) throw Error(ErrorCode::value, fault);
  const TypeRef given = pointer_for(field, array);
  if (Judge().types(field, *given).is_different()) {
    throw Error(ErrorCode::mismatch, fmt::format("the kernel takes {}, the call passes {}",
                                                 backquoted(to_string(field)), backquoted(to_string(*given))));
  }
}

}  // namespace ptxsig
