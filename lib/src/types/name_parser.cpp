#include <algorithm>
#include <utility>

#include "ptxsig/limits.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"
#include "types/builtin_types.hpp"
#include "types/name.hpp"

// Reads a name as people, compilers' messages and lock files spell it.
namespace ptxsig::cxx {
namespace {

bool is_identifier_char(char c) { return is_word_char(c) || static_cast<unsigned char>(c) >= 0x80; }

bool is_tag_keyword(std::string_view word) {
  return word == "struct" || word == "class" || word == "enum" || word == "union" || word == "typename";
}

class NameParser {
 public:
  NameParser(std::string_view text, bool is_complete, DataModel model)
      : rest_(text), is_complete_(is_complete), model_(model) {}

  // Reads up to a ',' or '>' of the enclosing argument list. `depth` counts the scopes and lists around it.
  NameRef parse(std::size_t depth) {
    const bool is_argument = depth > 0;
    Name name{.is_complete = is_complete_};
    std::vector<std::string_view> keywords;
    for (skip_blanks(); !rest_.empty() && (!is_argument || (rest_[0] != ',' && rest_[0] != '>')); skip_blanks()) {
      const bool is_at_start = name.word.empty() && !name.scope && keywords.empty();
      if (take_anonymous_scope() || (is_at_start && take_literal(name))) continue;
      if (depth < limits::nesting && take("::")) {
        enter_scope(name);
        ++depth;
      } else if (is_identifier_char(rest_[0]) || rest_[0] == '\'') {
        add_word(name, keywords);
      } else if (rest_[0] == '<' && !name.word.empty() && depth < limits::nesting) {
        name.arguments = parse_arguments(depth + 1);
      } else {
        add_punctuation(name);
      }
    }
    if (!keywords.empty()) name.word = keyword_type_name(keywords);
    if (is_argument && !is_complete_) resolve_typedef(name);
    // An expression, such as 2 * 2.
    if (name.kind == Name::Kind::number && !name.suffix.empty() && !is_complete_) name = {.kind = Name::Kind::unknown};
    return make_name(std::move(name));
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

  std::string_view take_parenthesised() {
    std::size_t depth = 0;
    for (std::size_t i = 0; i < rest_.size(); ++i) {
      if (rest_[i] == '(') ++depth;
      if (rest_[i] == ')' && --depth == 0) return take_first(i + 1);
    }
    return take_first(rest_.size());
  }

  // 4, 4u, 0x4, (int)4, 'a' and true all become plain decimals.
  bool take_literal(Name& name) {
    if (take("?")) {
      name.kind = Name::Kind::unknown;
      return true;
    }
    const std::string_view start = rest_;
    if (rest_[0] == '(') take_parenthesised();
    skip_blanks();
    std::string value = take("-") ? "-" : "";
    if (rest_.size() >= 3 && rest_[0] == '\'' && rest_[2] == '\'') {
      value += std::to_string(static_cast<int>(take_first(3)[1]));
    } else if (const std::string_view word = take_word(); word == "true" || word == "false") {
      value += word == "true" ? '1' : '0';
    } else if (!word.empty() && is_digit(word[0])) {
      std::uint64_t number = 0;
      const auto read = read_decimal_or_hex(word, number);
      value += read.ec == std::errc() ? std::to_string(number) : std::string(word);
    } else {
      rest_ = start;
      return false;
    }
    name.kind = Name::Kind::number;
    name.word = std::move(value);
    return true;
  }

  // What has been read becomes the scope of what follows. A leading `const` belongs to the whole.
  static void enter_scope(Name& name) {
    Name inner{.is_complete = name.is_complete, .is_rooted = name.is_rooted, .suffix = std::exchange(name.suffix, {})};
    if (name.word.empty()) {
      inner.is_rooted = true;
    } else {
      inner.scope = as_scope(make_name(std::move(name)));
    }
    name = std::move(inner);
  }

  void add_word(Name& name, std::vector<std::string_view>& keywords) {
    const bool is_quoted = rest_[0] == '\'';  // As in 'lambda0'.
    const std::string_view word =
        is_quoted ? take_first(std::max<std::size_t>(rest_.find('\'', 1) + 1, 1)) : take_word();
    if (is_type_keyword(word)) {
      keywords.push_back(word);
    } else if (word == "const" || word == "volatile" || !name.word.empty()) {
      name.suffix += word;
    } else if (!is_tag_keyword(word)) {
      name.word = word;
    }
  }

  std::vector<NameRef> parse_arguments(std::size_t depth) {
    std::vector<NameRef> arguments;
    take("<");
    skip_blanks();
    if (take(">")) return arguments;
    do {
      arguments.push_back(parse(depth));
    } while (take(","));
    take(">");
    return arguments;
  }

  void add_punctuation(Name& name) {
    if (rest_.starts_with("[abi:")) {
      take_first(std::min(rest_.find(']'), rest_.size() - 1) + 1);
      return;
    }
    const std::string text = replaced(rest_[0] == '(' ? take_parenthesised() : take_first(1), " ", "");
    // "f(int)::Local" names a class inside a function.
    const bool is_scope = text[0] == '(' && rest_.starts_with("::") && !name.word.empty();
    std::string& part = is_scope ? name.word : name.suffix;
    part += text;
  }

  void resolve_typedef(Name& name) const {
    const bool is_global = !name.scope || (name.scope->word == "std" && !name.scope->scope);
    const std::string_view meaning = is_global && !name.arguments ? typedef_meaning(name.word, model_) : "";
    if (meaning.empty()) return;
    name.scope = nullptr;
    name.word = meaning;
  }

  std::string_view rest_;
  bool is_complete_;
  DataModel model_;
};

}  // namespace

NameRef parse_name(std::string_view text, bool is_complete, DataModel model) {
  return NameParser(text, is_complete, model).parse(0);
}

}  // namespace ptxsig::cxx
