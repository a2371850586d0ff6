#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/compile_options.hpp"

namespace ptxsig {

// The toolkit's assembler.
class Ptxas {
 public:
  struct Fault {
    std::uint32_t line = 0;  // 0 where it names none.
    std::string message;
  };

  struct Outcome {
    std::vector<Fault> faults{};
    std::string inability{};  // Where this ptxas is too old or too new for the text, and so proves nothing.
  };

  // Throws where there is none.
  explicit Ptxas(const CompileOptions& options);

  [[nodiscard]] Outcome assemble(std::string_view ptx, Arch gpu, bool is_relocatable) const;

 private:
  std::string path_;
};

}  // namespace ptxsig
