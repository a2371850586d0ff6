#include "toolchain/parameter_names.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "support/text.hpp"

namespace ptxsig {
namespace {

// A word or one other character; empty at the end. Comments are passed over.
std::string_view take_token(std::string_view& rest) {
  for (rest = trimmed(rest); rest.starts_with("//") || rest.starts_with("/*"); rest = trimmed(rest)) {
    const std::string_view end = rest.starts_with("//") ? "\n" : "*/";
    rest.remove_prefix(std::min(rest.find(end, 2), rest.size() - end.size()) + end.size());
  }
  const auto length = static_cast<std::size_t>(std::ranges::find_if_not(rest, is_word_char) - rest.begin());
  const std::string_view token = rest.substr(0, std::max<std::size_t>(length, 1));
  rest.remove_prefix(token.size());
  return token;
}

// The tokens of each parameter, without what is in brackets and without its default value.
std::vector<std::vector<std::string_view>> parameters_in(std::string_view rest) {
  std::vector<std::vector<std::string_view>> params(1);
  std::size_t depth = 0;
  bool is_in_default = false;
  for (std::string_view token; !(token = take_token(rest)).empty();) {
    if (depth == 0 && token == ")") return params;
    if (depth == 0 && token == ",") {
      params.emplace_back();
      is_in_default = false;
    } else if (contains("(<[{", token)) {
      ++depth;
    } else if (depth > 0) {
      depth -= contains(")>]}", token) ? 1 : 0;
    } else if (token == "=") {
      is_in_default = true;
    } else if (!is_in_default) {
      params.back().push_back(token);
    }
  }
  return {};
}

// Empty for `const ns::Box`.
std::string_view name_among(std::vector<std::string_view> tokens) {
  constexpr std::array<std::string_view, 7> no_names{"const", "volatile", "struct",           "class",
                                                     "union", "typename", "__grid_constant__"};
  std::erase_if(tokens, [&](std::string_view token) { return std::ranges::count(no_names, token) != 0; });
  const bool has_name = tokens.size() > 1 && is_word_char(tokens.back().front()) && tokens[tokens.size() - 2] != ":";
  return has_name ? tokens.back() : "";
}

}  // namespace

void name_parameters(std::span<Param> params, std::string_view function, std::string_view source) {
  const std::string_view first_line = source.substr(0, source.find('\n'));
  for (std::string_view rest = source; static_cast<std::size_t>(rest.data() - source.data()) < first_line.size();) {
    const std::string_view token = take_token(rest);
    if (token.empty()) return;
    if (token != function || take_token(rest) != "(") continue;

    const std::vector<std::vector<std::string_view>> written = parameters_in(rest);
    const auto agrees = [](const Param& param, const std::vector<std::string_view>& tokens) {
      return param.name.empty() || std::ranges::count(tokens, param.name) != 0;
    };
    if (!std::ranges::equal(params, written, agrees)) continue;
    for (std::size_t i = 0; i < params.size(); ++i) {
      if (params[i].name.empty() && !params[i].type) params[i].name = name_among(written[i]);
    }
    return;
  }
}

}  // namespace ptxsig
