#include "driver/cuda.hpp"
#include "support/own_process.hpp"

// What lies at an address, and whether the GPU can reach it.
namespace ptxsig::driver {
namespace {

bool is_readable(std::uint64_t address) {
  char byte = 0;
  return read_own_memory(address, {&byte, 1});
}

std::uint64_t end_of_allocation(std::uint64_t address) {
  std::array attributes{cuda::pointer_range_start, cuda::pointer_range_size};
  std::uint64_t start = address;
  std::size_t size = 0;
  std::array<void*, attributes.size()> values{&start, &size};
  cuda::api().pointer_attributes(attributes.size(), attributes.data(), values.data(), address);
  return start + size;
}

}  // namespace

Memory memory_at(std::uint64_t address) {
  std::array attributes{cuda::pointer_memory_type, cuda::pointer_device_address, cuda::pointer_is_managed,
                        cuda::pointer_device};
  int type = 0;
  std::uint64_t device_address = 0;
  int is_managed = 0;
  int device = 0;
  std::array<void*, attributes.size()> values{&type, &device_address, &is_managed, &device};
  const cuda::Result result =
      cuda::api().pointer_attributes(attributes.size(), attributes.data(), values.data(), address);
  if (result != cuda::success || type == 0) return {};
  Memory::Kind kind = type == cuda::memory_host ? Memory::Kind::pinned : Memory::Kind::device;
  if (is_managed != 0) kind = Memory::Kind::managed;
  return {kind, device, device_address == address};
}

bool can_reach(std::uint64_t address) {
  if (memory_at(address).is_reachable || memory_at(address - 1).is_reachable) return true;
  // With HMM or ATS, a GPU reaches all of the host's memory. No system maps its first pages.
  constexpr std::uint64_t least_host_address = 1 << 16;
  return address >= least_host_address && memory_at(address).kind == Memory::Kind::unknown &&
         cuda::device_attribute(cuda::device_pageable_access, current_device()) != 0;
}

Place place_of(std::uint64_t address) {
  if (address == 0) return {};
  for (const std::uint64_t inside : {address, address - 1}) {
    const Memory memory = memory_at(inside);
    if (memory.kind != Memory::Kind::unknown) return {memory, false, end_of_allocation(inside) - address};
  }
  const bool is_host = is_readable(address);
  return {{.is_reachable = is_host && can_reach(address)}, is_host};
}

}  // namespace ptxsig::driver
