#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

// What the operating system knows of this process.
namespace ptxsig {

// Copies from an address that may be wrong. False where those bytes cannot be read.
bool read_own_memory(std::uint64_t address, std::span<char> bytes);

// The program or library whose read-only data holds the address; empty for any other memory.
std::optional<std::string> file_with_constant(const void* address);

// With links followed. Empty where it is not known.
std::string own_program();

std::uint32_t thread_number() noexcept;

}  // namespace ptxsig
