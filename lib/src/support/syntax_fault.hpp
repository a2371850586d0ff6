#pragma once

#include <string>

namespace ptxsig {

// Thrown by grammars and their actions; the caller knows the file and turns it into an Error.
struct SyntaxFault {
  const char* where;
  std::string cause;
  bool past_limit = false;
};

}  // namespace ptxsig
