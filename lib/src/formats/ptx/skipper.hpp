#pragma once

#include <string_view>
#include <vector>

// The vector code: skipping a block, and searching for text.
namespace ptxsig::ptx {

// From the '{' at `first` through its '}', passing over comments and strings. Null where it never closes.
const char* skip_block(const char* first, const char* last);

// The next place that has `text`, which is not empty; `last` where there is none.
const char* find_text(const char* first, const char* last, std::string_view text);

// The same, where it follows no character of a word. The byte before `first` is read too.
const char* find_word_start(const char* first, const char* last, std::string_view text);

struct Skipper {
  std::string_view instruction_set;
  const char* (*skip)(const char* first, const char* last);
  const char* (*find)(const char* first, const char* last, std::string_view text, bool starts_word);
};

// Every version that this processor can run, best first.
std::vector<Skipper> available_skippers();

}  // namespace ptxsig::ptx
