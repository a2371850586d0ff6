#include "support/posix/spool.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "ptxsig/limits.hpp"
#include "support/folders.hpp"
#include "support/large_memory.hpp"
#include "support/posix/mapped_file.hpp"
#include "support/posix/transfer.hpp"

namespace ptxsig {
namespace {

constexpr std::size_t step = std::size_t{1} << 20;
// A stream that makes no sense stays in memory until it is refused, and so never reaches the disk.
constexpr std::size_t usual_in_memory = 256 * step;
constexpr std::size_t most_in_memory = limits::stream_bytes + step;

// A container may have nowhere to write, and then memory has to do.
int open_spool() {
  const int file = ::open(temporary_root().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  return file >= 0 ? file : ::memfd_create("ptxsig", MFD_CLOEXEC);
}

}  // namespace

FileContent read_spooled(int descriptor, const std::string& name, const OnGrowth& on_growth) {
  std::shared_ptr<char[]> memory = std::make_unique_for_overwrite<char[]>(step);
  std::size_t size = 0;
  while (size < most_in_memory) {
    // Most streams are short, and should not take so much address space.
    if (size == step) {
      const std::shared_ptr<char[]> first = std::exchange(memory, large_memory(most_in_memory));
      std::copy_n(first.get(), step, memory.get());
    }
    const std::size_t got = read_up_to(descriptor, memory.get() + size, step, name);
    size += got;
    if (got < step) return {{{memory.get(), size}, memory}};
    if (on_growth({memory.get(), size}) && size >= usual_in_memory) break;
  }

  const Descriptor spool(open_spool());
  FileContent content;
  for (std::size_t got = size; got != 0; got = read_up_to(descriptor, memory.get(), step, name)) {
    if (spool.get() < 0 || !try_write_all(spool.get(), {memory.get(), got}))
      throw_system_error("keep the stream in a temporary file", name);
    if (got > step) memory = large_memory(step);
    content = {};  // Its pages go with it.
    content = map_file(spool.get(), status_of(spool.get(), name), name);
    on_growth(content.bytes.view);
  }
  return content;
}

}  // namespace ptxsig
