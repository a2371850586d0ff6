#pragma once

#include "formats/ptx/bodies.hpp"

// How much static shared memory ptxas gives a kernel.
namespace ptxsig::ptx {

// Sets it in each entry where that is quick: where only kernels' own bodies declare any.
void add_static_shared(Image& image, std::string_view text);

// For the kernels of one image.
class StaticShared {
 public:
  explicit StaticShared(const Image& image);

  [[nodiscard]] std::uint32_t of(const Entry& entry) const;

 private:
  Bodies bodies_;
  std::unordered_map<std::string_view, const Variable*> module_variables_;
  std::uint32_t final_align_;
};

}  // namespace ptxsig::ptx
