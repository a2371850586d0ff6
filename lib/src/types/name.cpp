#include "types/name.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "ptxsig/limits.hpp"
#include "support/text.hpp"
#include "types/builtin_types.hpp"

namespace ptxsig::cxx {
namespace {

bool is_identifier_char(char c) { return is_word_char(c) || static_cast<unsigned char>(c) >= 0x80; }

bool is_invisible_scope(std::string_view word) {
  const bool is_versioned = word.size() > 2 && word.starts_with("__") && is_digit(word[2]);
  const bool is_library_tag = word.ends_with("_NS") && (word.starts_with("THRUST_") || word.starts_with("CUB_"));
  return is_versioned || is_library_tag || word == "__cxx11" || word.starts_with("_GLOBAL__N") ||
         word.starts_with("_INTERNAL_");
}

bool is_literal(const Name& name) {
  if (name.path.size() != 1 || name.path[0].word.empty()) return false;
  return is_digit(name.path[0].word[0]) || name.path[0].word[0] == '-';
}

class NameParser {
 public:
  explicit NameParser(std::string_view text) : rest_(text) {}

  // Reads up to a ',' or '>' of the enclosing argument list.
  Name parse(std::size_t depth) {
    Name name;
    std::vector<std::string_view> keywords;
    bool expects_word = true;
    for (skip_blanks(); !rest_.empty() && (depth == 0 || (rest_[0] != ',' && rest_[0] != '>')); skip_blanks()) {
      if (take_anonymous_scope()) continue;
      if (take("::")) {
        name.is_rooted = name.is_rooted || name.path.empty();
        expects_word = true;
      } else if (name.path.empty() && keywords.empty() && take_literal(name)) {
        expects_word = false;
      } else if (is_identifier_char(rest_[0]) || rest_[0] == '\'') {
        add_word(name, keywords, expects_word);
      } else if (rest_[0] == '<' && !name.path.empty() && depth < limits::nesting) {
        add_arguments(name.path.back(), depth);
      } else {
        add_punctuation(name);
      }
    }
    if (!keywords.empty()) name.path.push_back({std::string(keyword_type_name(keywords))});
    if (depth > 0) resolve_typedef(name);
    return name;
  }

 private:
  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::string_view take_first(std::size_t count) {
    const std::string_view text = rest_.substr(0, count);
    rest_.remove_prefix(text.size());
    return text;
  }

  std::string_view take_word() {
    return take_first(static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_identifier_char) - rest_.begin()));
  }

  bool take_anonymous_scope() {
    return take("(anonymous namespace)::") || take("<unnamed>::") || take("{anonymous}::") ||
           take("`anonymous namespace'::");
  }

  [[nodiscard]] std::size_t parenthesised_length() const {
    std::size_t depth = 0;
    for (std::size_t i = 0; i < rest_.size(); ++i) {
      if (rest_[i] == '(') ++depth;
      if (rest_[i] == ')' && --depth == 0) return i + 1;
    }
    return rest_.size();
  }

  // 4, 4u, 0x4, (int)4, 'a' and true all become plain decimals.
  bool take_literal(Name& name) {
    const std::string_view start = rest_;
    if (rest_[0] == '(') take_first(parenthesised_length());
    skip_blanks();
    std::string value = take("-") ? "-" : "";
    if (rest_.size() >= 3 && rest_[0] == '\'' && rest_[2] == '\'') {
      value += std::to_string(static_cast<int>(take_first(3)[1]));
    } else if (const std::string_view word = take_word(); word == "true" || word == "false") {
      value += word == "true" ? '1' : '0';
    } else if (!word.empty() && is_digit(word[0])) {
      const bool is_hex = word.starts_with("0x");
      std::uint64_t number = 0;
      const auto read =
          std::from_chars(word.data() + (is_hex ? 2 : 0), word.data() + word.size(), number, is_hex ? 16 : 10);
      value += read.ec == std::errc() ? std::to_string(number) : std::string(word);
    } else {
      rest_ = start;
      return false;
    }
    name.path.push_back({std::move(value)});
    return true;
  }

  void add_word(Name& name, std::vector<std::string_view>& keywords, bool& expects_word) {
    const std::string_view word =
        rest_[0] == '\'' ? take_first(std::max<std::size_t>(rest_.find('\'', 1) + 1, 1)) : take_word();
    if (is_type_keyword(word)) {
      keywords.push_back(word);
    } else if (word == "struct" || word == "class" || word == "enum" || word == "union" || word == "typename") {
      return;
    } else if (word == "const" || word == "volatile" || !expects_word) {
      name.suffix += word;
    } else if (!is_invisible_scope(word) || !take("::")) {
      name.path.push_back({std::string(word)});
      expects_word = false;
    }
  }

  void add_arguments(Segment& segment, std::size_t depth) {
    take("<");
    segment.has_arguments = true;
    skip_blanks();
    if (take(">")) return;
    do {
      segment.arguments.push_back(parse(depth + 1));
    } while (take(","));
    take(">");
  }

  void add_punctuation(Name& name) {
    if (rest_.starts_with("[abi:")) {
      take_first(std::min(rest_.find(']'), rest_.size() - 1) + 1);
      return;
    }
    const std::string text = replaced(take_first(rest_[0] == '(' ? parenthesised_length() : 1), " ", "");
    // "f(int)::Local" names a class inside a function.
    const bool is_scope = text[0] == '(' && rest_.starts_with("::") && !name.path.empty();
    (is_scope ? name.path.back().word : name.suffix) += text;
  }

  static void resolve_typedef(Name& name) {
    const bool is_global = name.path.size() == 1 || (name.path.size() == 2 && name.path[0].word == "std");
    if (!is_global || name.path.back().has_arguments) return;
    const std::string_view meaning = typedef_meaning(name.path.back().word);
    if (!meaning.empty()) name.path = {Segment{std::string(meaning)}};
  }

  std::string_view rest_;
};

// Arguments contribute their last word alone, since a query may leave out their namespaces.
void append_arguments_key(const Segment& segment, std::string& key) {
  if (segment.arguments.empty()) return;
  for (const Name& argument : segment.arguments) {
    key += &argument == segment.arguments.data() ? '<' : ',';
    if (!argument.path.empty()) {
      key += argument.path.back().word;
      append_arguments_key(argument.path.back(), key);
    }
    key += argument.suffix;
  }
  key += '>';
}

// Compares innermost segments first. `either_may_be_shorter` is for two spellings of which neither is the authority.
Fit fit_paths(const Name& query, const Name& name, bool either_may_be_shorter) {
  if (either_may_be_shorter && query.path.size() > name.path.size()) return fit_paths(name, query, true);
  if (query.suffix != name.suffix || query.path.empty() != name.path.empty()) return Fit::none;
  if (query.path.size() > name.path.size() || (query.is_rooted && query.path.size() < name.path.size())) {
    return Fit::none;
  }

  Fit result = query.path.size() == name.path.size() ? Fit::full : Fit::partial;
  auto segment = name.path.rbegin();
  for (auto wanted = query.path.rbegin(); wanted != query.path.rend(); ++wanted, ++segment) {
    // A symbol does not show which namespaces are inline, so any may have been left out.
    while (wanted != query.path.rbegin() && segment != name.path.rend() && segment->word != wanted->word &&
           !segment->has_arguments) {
      ++segment;
    }
    if (segment == name.path.rend() || wanted->word != segment->word) return Fit::none;
    if (wanted->has_arguments != segment->has_arguments) result = Fit::partial;
    if (!wanted->has_arguments) continue;
    if (!segment->has_arguments && !either_may_be_shorter) return Fit::none;
    if (wanted->arguments.size() > segment->arguments.size() && !either_may_be_shorter) return Fit::none;
    if (wanted->arguments.size() != segment->arguments.size()) result = Fit::partial;
    for (std::size_t i = 0; i < std::min(wanted->arguments.size(), segment->arguments.size()); ++i) {
      const Name& a = wanted->arguments[i];
      const Name& b = segment->arguments[i];
      // A compiler prints an enumerator where a symbol has only its value.
      if (either_may_be_shorter && is_literal(a) != is_literal(b)) continue;
      result = std::min(result, fit_paths(a, b, either_may_be_shorter));
      if (result == Fit::none) return result;
    }
  }
  return result;
}

}  // namespace

Segment::Segment(std::string text) : word(std::move(text)) {}

Name Name::parse(std::string_view text) { return NameParser(text).parse(0); }

std::string Name::key(std::size_t segments, bool with_arguments) const {
  std::string text;
  for (std::size_t i = path.size() - segments; i < path.size(); ++i) text.append("::").append(path[i].word);
  if (with_arguments && !path.empty()) append_arguments_key(path.back(), text);
  return text;
}

Fit fit(const Name& query, const Name& name) { return fit_paths(query, name, false); }

bool is_same_type_name(std::string_view a, std::string_view b) {
  return a == b || fit_paths(Name::parse(a), Name::parse(b), true) != Fit::none;
}

bool is_unspeakable(std::string_view name) {
  const std::string text = replaced(name, "(anonymous namespace)::", "");
  constexpr std::array<std::string_view, 9> marks{")::",      "'lambda",    "<lambda",   "(lambda", "'unnamed",
                                                  "(unnamed", "(anonymous", "<unnamed ", "$_"};
  return std::ranges::any_of(marks, [&](std::string_view mark) { return contains(text, mark); });
}

}  // namespace ptxsig::cxx
