#include <filesystem>

#include "fuzz/targets.hpp"
#include "support/file.hpp"
#include "support/testing.hpp"

// Inputs on which a fuzzer once found a fault. Each line of found/<target>.txt is one input, with \xNN escapes.
namespace ptxsig::test {
namespace {

std::string unescaped(std::string_view line) {
  std::string bytes;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool is_escape = line.substr(i).starts_with("\\x");
    bytes += is_escape ? static_cast<char>(std::stoi(std::string(line.substr(i + 2, 2)), nullptr, 16)) : line[i];
    if (is_escape) i += 3;
  }
  return bytes;
}

TEST(Fuzz, WhatWasFoundStaysFixed) {
  std::size_t count = 0;
  for (const FuzzTarget& target : fuzz_targets()) {
    const std::string path = corpus_path(fmt::format("../tests/fuzz/found/{}.txt", target.name));
    if (!std::filesystem::exists(path)) continue;
    std::istringstream lines{std::string(read_file(path).view)};
    for (std::string line; std::getline(lines, line); ++count) {
      EXPECT_NO_THROW(run_fuzz_target(target.name, unescaped(line))) << target.name << ": " << line;
    }
  }
  EXPECT_GT(count, 0U);
}

}  // namespace
}  // namespace ptxsig::test
