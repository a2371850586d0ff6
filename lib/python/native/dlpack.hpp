#pragma once

#include <cstdint>

// The layouts of DLPack 1.x, as its specification gives them.
namespace ptxsig::python::dlpack {

inline constexpr std::uint32_t major_version = 1;
inline constexpr std::int32_t cpu = 1;
inline constexpr std::int32_t cuda = 2;
inline constexpr std::int32_t cuda_host = 3;
inline constexpr std::int32_t cuda_managed = 13;
inline constexpr std::uint64_t read_only_flag = 1;

enum class TypeCode : std::uint8_t {
  signed_int = 0,
  unsigned_int = 1,
  floating = 2,
  bfloat = 4,
  complex = 5,
  boolean = 6,
  e4m3 = 10,
  e5m2 = 12,
};

struct Tensor {
  void* data;
  std::int32_t device_type;
  std::int32_t device_id;
  std::int32_t dimensions;
  TypeCode type_code;
  std::uint8_t type_bits;
  std::uint16_t type_lanes;
  const std::int64_t* shape;
  const std::int64_t* strides;  // In elements; null for C order.
  std::uint64_t byte_offset;
};

struct VersionedTensor {
  std::uint32_t major;
  std::uint32_t minor;
  void* manager;
  void (*deleter)(VersionedTensor*);
  std::uint64_t flags;
  Tensor tensor;
};

// Behind a type's __dlpack_c_exchange_api__. Its functions return 0, or set a Python error.
struct ExchangeApi {
  std::uint32_t major;
  std::uint32_t minor;
  const ExchangeApi* previous;
  void* allocate;
  int (*managed_from_object)(void* object, VersionedTensor** out);
  void* managed_to_object;
  int (*view_of_object)(void* object, Tensor* out);  // May be null.
  int (*current_stream)(std::int32_t device_type, std::int32_t device_id, void** out);
};

}  // namespace ptxsig::python::dlpack
