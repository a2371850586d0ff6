#pragma once

#include <string_view>
#include <vector>

namespace ptxsig::ptx {

// From the '{' at `first` through its '}', passing over comments and strings. Null where it never closes.
const char* skip_block(const char* first, const char* last);

// The next ".sh" that follows no word, as a declaration of shared memory starts. `first` is past the text's first byte.
const char* find_shared_keyword(const char* first, const char* last);

struct Skipper {
  std::string_view instruction_set;
  const char* (*skip)(const char* first, const char* last);
  const char* (*find_shared)(const char* first, const char* last);
};

// Every version that this processor can run, best first.
std::vector<Skipper> available_skippers();

}  // namespace ptxsig::ptx
