#include "types/stable_name.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"
#include "types/name.hpp"

namespace ptxsig::cxx {
namespace {

// LLVM prints 'lambda0'() and 'unnamed0'; clang names some closures $_0.
constexpr std::array<std::string_view, 3> closure_stems{"'lambda", "'unnamed", "$_"};

std::string_view leading_word(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_word_char)};
}

// Most names have nothing to leave out, and looking for these marks is far quicker than going word by word.
bool may_have_made_up_parts(std::string_view name) {
  constexpr std::array<std::string_view, 6> marks{"'", "$", "[abi:v", "CUB_", "THRUST_", "_V_"};
  return std::ranges::any_of(marks, [&](std::string_view mark) { return contains(name, mark); });
}

// The position just after the bracket or comma that the end of `text` is inside; 0 where there is none.
std::size_t start_of_last_item(std::string_view text, bool stops_at_comma) {
  std::size_t depth = 0;
  for (std::size_t end = text.size(); end > 0; --end) {
    const char c = text[end - 1];
    if (depth == 0 && (c == '(' || c == '<' || (c == ',' && stops_at_comma))) return end;
    if (c == ')' || c == '>') ++depth;
    if (c == '(' || c == '<') --depth;
  }
  return 0;
}

// `text` ends where a closure's own name starts: "each<run(int*)::".
void shorten_host_function(std::string& text, bool keeps_its_name) {
  const std::string_view ending = text.ends_with(") const::") ? ") const::" : ")::";
  if (!text.ends_with(ending)) return;
  if (keeps_its_name) {
    text.resize(start_of_last_item(std::string_view(text).substr(0, text.size() - ending.size()), false));
    text += ending;
  } else {
    text.resize(start_of_last_item(text, true));
  }
}

std::string without_made_up_parts(std::string_view name, bool keeps_host_functions) {
  if (!may_have_made_up_parts(name)) return std::string(name);
  const bool drops_tags = is_from_numba(name);
  std::string stable;
  while (!name.empty()) {
    const std::string_view word = leading_word(name);
    const auto* stem = std::ranges::find_if(closure_stems, [&](std::string_view s) { return name.starts_with(s); });
    if (stem != closure_stems.end()) {
      shorten_host_function(stable, keeps_host_functions);
      stable += *stem;
      name.remove_prefix(std::min(name.find_first_not_of("0123456789", stem->size()), name.size()));
    } else if (drops_tags && name.starts_with("[abi:")) {
      name.remove_prefix(std::min(name.find(']'), name.size() - 1) + 1);
    } else if (is_library_build_scope(word) && name.substr(word.size()).starts_with("::")) {
      name.remove_prefix(word.size() + 2);
    } else {
      const std::size_t length = std::max<std::size_t>(word.size(), 1);
      stable += name.substr(0, length);
      name.remove_prefix(length);
    }
  }
  return stable;
}

}  // namespace

// Numba's first tag counts the functions that the process has compiled, and its second encodes the options.
bool is_from_numba(std::string_view name) {
  constexpr std::string_view counter = "[abi:v";
  const std::size_t at = name.find(counter);
  return at != std::string_view::npos && at + counter.size() < name.size() && is_digit(name[at + counter.size()]);
}

std::string stable_name(std::string_view name) { return without_made_up_parts(name, true); }

std::string pairing_name(std::string_view name) { return without_made_up_parts(without_anonymous_scopes(name), false); }

bool has_made_up_name(std::string_view name) {
  const std::string_view own = name.substr(0, name.find('<'));
  return stable_name(own) != own;
}

std::string without_anonymous_scopes(std::string_view name) { return replaced(name, "(anonymous namespace)::", ""); }

bool cannot_be_spelled(std::string_view name) {
  const std::string text = without_anonymous_scopes(name);
  constexpr std::array<std::string_view, 9> marks{")::",      "'lambda",    "<lambda",   "(lambda", "'unnamed",
                                                  "(unnamed", "(anonymous", "<unnamed ", "$_"};
  return std::ranges::any_of(marks, [&](std::string_view mark) { return contains(text, mark); });
}

}  // namespace ptxsig::cxx
