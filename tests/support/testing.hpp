#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "ptxsig/ptxsig.hpp"
#include "support/text.hpp"

namespace ptxsig::test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// PTXSIG_CORPUS in the environment lets the tests run on another machine than the one that built them.
inline std::string corpus_path(const std::string& name) {
  const char* moved = std::getenv("PTXSIG_CORPUS");
  return std::string(moved != nullptr ? moved : PTXSIG_CORPUS) + '/' + name;
}

inline Module corpus(const std::string& name) { return Module::load(corpus_path(name)); }

inline constexpr const char* header = ".version 8.7\n.target sm_80\n.address_size 64\n";

inline Module module_of(const std::string& statements) { return Module::parse(header + statements, "k.ptx"); }

inline Kernel kernel_of(const std::string& params, const std::string& symbol = "k") {
  return module_of(".entry " + symbol + '(' + params + ") { ret; }\n").kernel();
}

// The message of the error that `action` throws, which must have that code.
template <class Action>
std::string error_of(ErrorCode code, Action action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    EXPECT_EQ(static_cast<int>(error.code()), static_cast<int>(code)) << error.what();
    return error.what();
  }
  return "(nothing was thrown)";
}

// "param-size 1" for each finding down to that severity.
inline std::vector<std::string> summary(const Findings& findings, Severity least = Severity::warning) {
  std::vector<std::string> lines;
  for (const Finding& finding : findings) {
    if (finding.severity > least) continue;
    lines.push_back(std::string(info(finding.rule).name) + (finding.param ? ' ' + std::to_string(*finding.param) : ""));
  }
  return lines;
}

inline std::string hex_of(std::span<const std::byte> bytes) {
  return hex({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

// Of packed arguments, which may be a temporary.
template <class Buffer>
std::string packed_hex(const Buffer& arguments) {
  return hex_of(arguments.bytes());
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += text;
  return all;
}

}  // namespace ptxsig::test
