#include "boundary.hpp"

// Argument buffers in the C API.
using namespace ptxsig;
using namespace ptxsig::c;

ptxsig_status ptxsig_args_create(const ptxsig_kernel* kernel, ptxsig_args** args, ptxsig_error** error) {
  return created(args, error, [&] { return Arguments(given(kernel)->kernel); });
}

void ptxsig_args_free(ptxsig_args* args) { delete args; }

void ptxsig_args_clear(ptxsig_args* args) {
  if (args != nullptr) args->arguments.clear();
}

ptxsig_status ptxsig_args_index_of(const ptxsig_args* args, const char* name, size_t* index, ptxsig_error** error) {
  return guarded(error, [&] { *given(index) = given(args)->arguments.index_of(given(name)); });
}

ptxsig_status ptxsig_args_set_int(ptxsig_args* args, size_t index, int64_t value, ptxsig_error** error) {
  return guarded(error, [&] { given(args)->arguments.set(index, value); });
}

ptxsig_status ptxsig_args_set_uint(ptxsig_args* args, size_t index, uint64_t value, ptxsig_error** error) {
  return guarded(error, [&] { given(args)->arguments.set(index, value); });
}

ptxsig_status ptxsig_args_set_double(ptxsig_args* args, size_t index, double value, ptxsig_error** error) {
  return guarded(error, [&] { given(args)->arguments.set(index, value); });
}

ptxsig_status ptxsig_args_set_address(ptxsig_args* args, size_t index, uint64_t address, ptxsig_error** error) {
  return guarded(error, [&] { given(args)->arguments.set(index, DeviceArray{.address = address}); });
}

ptxsig_status ptxsig_args_set_text(ptxsig_args* args, size_t index, const char* text, ptxsig_error** error) {
  return guarded(error, [&] {
    given(args)->arguments.clear(index);  // A NULL leaves the slot unset too.
    args->arguments.set_text(index, given(text));
  });
}

ptxsig_status ptxsig_args_set_bytes(ptxsig_args* args, size_t index, const void* bytes, size_t size,
                                    ptxsig_error** error) {
  return guarded(error, [&] {
    given(args)->arguments.clear(index);
    args->arguments.set_bytes(index, {static_cast<const std::byte*>(given(bytes)), size});
  });
}

ptxsig_status ptxsig_args_params(ptxsig_args* args, void*** params, ptxsig_error** error) {
  return guarded(error, [&] { *given(params) = given(args)->arguments.params(); });
}

ptxsig_status ptxsig_args_extra(ptxsig_args* args, void*** extra, ptxsig_error** error) {
  return guarded(error, [&] { *given(extra) = given(args)->arguments.extra(); });
}

ptxsig_status ptxsig_args_bytes(const ptxsig_args* args, const void** bytes, size_t* size, ptxsig_error** error) {
  return guarded(error, [&] {
    const std::span<const std::byte> buffer = given(args)->arguments.bytes();
    *given(bytes) = buffer.data();
    *given(size) = buffer.size();
  });
}
