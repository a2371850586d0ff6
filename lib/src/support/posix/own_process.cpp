#include "support/own_process.hpp"

#include <link.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "support/file.hpp"

namespace ptxsig {

bool read_own_memory(std::uint64_t address, std::span<char> bytes) {
  const iovec to{bytes.data(), bytes.size()};
  const iovec from{reinterpret_cast<void*>(address), bytes.size()};  // NOLINT(performance-no-int-to-ptr)
  const ssize_t copied = ::process_vm_readv(::getpid(), &to, 1, &from, 1, 0);
  if (copied < 0 && errno != EFAULT) throw_system_error("call process_vm_readv", "");
  return copied == static_cast<ssize_t>(bytes.size());
}

std::optional<std::string> file_with_constant(const void* address) {
  struct Search {
    std::uintptr_t address;
    const char* file = nullptr;
  } search{reinterpret_cast<std::uintptr_t>(address)};
  // dladdr would also go through every symbol, of which a framework's library has a hundred thousand.
  const auto look_in = [](dl_phdr_info* file, std::size_t /*size*/, void* state) {
    Search& wanted = *static_cast<Search*>(state);
    for (const ElfW(Phdr) & segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
      const bool is_constant = segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0;
      if (is_constant && wanted.address - file->dlpi_addr - segment.p_vaddr < segment.p_memsz)
        wanted.file = file->dlpi_name;
    }
    return static_cast<int>(wanted.file != nullptr);
  };
  if (::dl_iterate_phdr(look_in, &search) == 0) return std::nullopt;
  return *search.file != '\0' ? search.file : own_program();
}

std::string own_program() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown).string();
}

std::uint32_t thread_number() noexcept { return static_cast<std::uint32_t>(::syscall(SYS_gettid)); }

}  // namespace ptxsig
