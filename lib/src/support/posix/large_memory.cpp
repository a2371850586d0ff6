#include "support/large_memory.hpp"

#include <sys/mman.h>

#include <new>

namespace ptxsig {

std::shared_ptr<char[]> large_memory(std::size_t size) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (size < huge_page / 4) return std::make_unique_for_overwrite<char[]>(size);
  // The spare pages let it start and end at whole ones. What is never touched takes no memory.
  const std::size_t mapped = size + 2 * huge_page;
  void* const mapping = ::mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  ::madvise(mapping, mapped, MADV_HUGEPAGE);
  void* start = mapping;
  std::size_t room = mapped;
  return {static_cast<char*>(std::align(huge_page, size, start, room)), [=](char*) { ::munmap(mapping, mapped); }};
}

}  // namespace ptxsig
