#include "boundary.hpp"

// Turns exceptions into the C API's statuses and errors.
namespace ptxsig::c {
namespace {

static_assert(static_cast<int>(ErrorCode::io) == PTXSIG_ERROR_IO &&
              static_cast<int>(ErrorCode::value) == PTXSIG_ERROR_VALUE);

ptxsig_status report(ptxsig_status status, const char* message, ptxsig_error** error) noexcept {
  if (error == nullptr) return status;
  try {
    *error = new ptxsig_error{message};
  } catch (const std::bad_alloc&) {
    *error = nullptr;
  }
  return status;
}

}  // namespace

ptxsig_status report_exception(ptxsig_error** error) noexcept {
  try {
    throw;
  } catch (const Error& failure) {
    return report(static_cast<ptxsig_status>(failure.code()), failure.what(), error);
  } catch (const std::bad_alloc&) {
    return report(PTXSIG_ERROR_OUT_OF_MEMORY, "out of memory", error);
  } catch (const std::exception& failure) {
    return report(PTXSIG_ERROR_INTERNAL, failure.what(), error);
  } catch (...) {
    return report(PTXSIG_ERROR_INTERNAL, "an unknown exception", error);
  }
}

void refuse_null() { throw Error(ErrorCode::usage, "an argument is NULL"); }

}  // namespace ptxsig::c

const char* ptxsig_version() { return PTXSIG_VERSION; }

const char* ptxsig_error_message(const ptxsig_error* error) { return error != nullptr ? error->message.c_str() : ""; }

void ptxsig_error_free(ptxsig_error* error) { delete error; }
