#pragma once

#include "support/cuda_calls.hpp"
#include "support/testing.hpp"

namespace ptxsig::test {

class Gpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!driver::is_available()) GTEST_SKIP() << "there is no GPU";
    driver::current_device();
  }

  static void launch_bare(const driver::Function& function, void** params, void** extra) {
    PTXSIG_CUDA(cuLaunchKernel, function.handle(), 1, 1, 1, 1, 1, 1, 0, nullptr, params, extra);
  }
};

}  // namespace ptxsig::test
