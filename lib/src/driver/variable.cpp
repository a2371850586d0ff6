#include "driver/cuda.hpp"
#include "pack/device_array.hpp"
#include "ptxsig/error.hpp"
#include "support/text.hpp"
#include "types/judge.hpp"
#include "types/type.hpp"

// Reading and writing a module's variables.
namespace ptxsig::driver {

template <class Copy>
void DeviceVariable::transfer(std::size_t offset, std::size_t size, CUstream_st* stream, Copy copy) const {
  if (offset > size_ || size > size_ - offset) {
    throw Error(ErrorCode::value, fmt::format("{} has {}, too few for {} at offset {}", backquoted(name_),
                                              counted(size_, "byte"), size, offset));
  }
  const cuda::ContextScope scope(context_);
  const cuda::Api& api = cuda::api();
  const std::string action = "reach " + backquoted(name_);
  if (stream == nullptr) cuda::require(api.synchronize_context(), action);
  cuda::require(copy(api, address_ + offset), action);
  cuda::require(api.synchronize_stream(stream), action);
}

void DeviceVariable::write(std::size_t offset, std::span<const std::byte> bytes, CUstream_st* stream) const {
  transfer(offset, bytes.size(), stream, [&](const cuda::Api& api, std::uint64_t own) {
    return api.copy_to_device(own, bytes.data(), bytes.size(), stream);
  });
}

void DeviceVariable::read(std::size_t offset, std::span<std::byte> bytes, CUstream_st* stream) const {
  transfer(offset, bytes.size(), stream, [&](const cuda::Api& api, std::uint64_t own) {
    return api.copy_to_host(bytes.data(), own, bytes.size(), stream);
  });
}

void DeviceVariable::copy(std::size_t offset, std::uint64_t from, std::size_t size, CUstream_st* stream,
                          std::span<CUstream_st* const> producers) const {
  transfer(offset, size, stream, [&](const cuda::Api& api, std::uint64_t own) {
    for (CUstream_st* producer : producers) cuda::order_streams(producer, stream);
    return api.copy(own, from, size, stream);
  });
}

void DeviceVariable::require_size(std::size_t given) const {
  if (given != size_)
    throw Error(ErrorCode::value, fmt::format("{} has {}, not {}", backquoted(name_), counted(size_, "byte"), given));
}

bool DeviceVariable::is_stored_as(const Type& element) const {
  const Type& own = without_arrays(*type_);
  return own.role == Role::word ? !Judge().types(own, element).is_different() : is_storage_for(own, element);
}

void DeviceVariable::require_type(const Type& given) const {
  require_size(given.size);
  // Of a class, C++ shows only the name, and std::array<float, 4> may well stand for float[4].
  const bool are_arrays =
      type_->kind == Kind::array && given.identity && given.identity->word == "array" && given.identity->arguments;
  bool is_other = given.kind != Kind::structure && Judge().types(*type_, given).is_different();
  if (are_arrays && !given.identity->arguments->empty()) {
    const TypeRef element = type_named(to_string(*given.identity->arguments->front()));
    is_other = element && Judge().array(*type_, *element).is_different();
  }
  if (!is_other) return;
  throw Error(ErrorCode::mismatch, fmt::format("{} is {}, not {}", backquoted(name_), backquoted(to_string(*type_)),
                                               backquoted(to_string(given))));
}

}  // namespace ptxsig::driver
