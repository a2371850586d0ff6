#include "ptxsig/prototype.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "ptxsig/limits.hpp"
#include "support/lines.hpp"
#include "support/text.hpp"
#include "types/builtin_types.hpp"
#include "types/name.hpp"
#include "types/prototype_grammar.hpp"
#include "types/type.hpp"

// Prototype::parse: collects what the grammar matches, then gives each parameter its type.
namespace ptxsig {
namespace {

// One parameter as it is written, before any type has a size.
struct Written {
  std::vector<std::string_view> keywords;
  std::string_view type_name;
  std::string_view name;
  std::vector<bool> is_const{false};  // Of the base type, then of each pointer.
  std::vector<std::uint64_t> bounds;
  bool has_inner_pointer = false;
  std::string_view function_params;  // With their parentheses, for a pointer to a function.
};

// Each method takes the matched text and is named after its rule.
struct Collector {
  Prototype prototype{};
  std::vector<Written> params{};
  Written current{};
  std::set<std::string_view> template_parameters{};
  std::size_t depth = 0;

  void enter_brackets(const char* where) {
    if (++depth <= limits::nesting) return;
    throw SyntaxFault{where, fmt::format("brackets nest deeper than the limit of {}", limits::nesting), true};
  }

  void leave_brackets() { --depth; }

  void const_word(std::string_view /*match*/) { current.is_const.back() = true; }
  void type_keyword(std::string_view match) { current.keywords.push_back(match); }
  void type_name(std::string_view match) { current.type_name = match; }
  void indirection(std::string_view /*match*/) { current.is_const.push_back(false); }
  void param_name(std::string_view match) { current.name = match; }
  void inner_pointer(std::string_view /*match*/) { current.has_inner_pointer = true; }
  void function_params(std::string_view match) { current.function_params = match; }
  void extern_c(std::string_view /*match*/) { prototype.extern_c = true; }
  void function_name(std::string_view match) { prototype.name = match; }

  void array_bound(std::string_view match) {
    const std::string_view inside = trimmed(match.substr(1, match.size() - 2));
    std::uint64_t count = 0;
    const char* end = std::from_chars(inside.data(), inside.data() + inside.size(), count).ptr;
    current.bounds.push_back(end == inside.data() + inside.size() ? count : 0);
  }

  void template_head(std::string_view match) {
    for (std::size_t end = 0; (end = match.find_first_of(",=>")) != std::string_view::npos;
         match.remove_prefix(end + 1)) {
      const std::string_view part = trimmed(match.substr(0, end));
      if (contains(part, " ")) template_parameters.insert(part.substr(part.find_last_of(" .") + 1));
    }
  }

  void param(std::string_view match) {
    if (!current.keywords.empty()) {
      current.type_name = cxx::keyword_type_name(current.keywords);
      if (current.type_name.empty()) {
        throw SyntaxFault{match.data(), fmt::format("{} is not a type", backquoted(joined(current.keywords, " ")))};
      }
    }
    if (current.is_const.size() + current.bounds.size() > limits::nesting || params.size() == limits::parameter_count) {
      throw SyntaxFault{match.data(),
                        fmt::format("past the limit of {} parameters or {} levels of pointers", limits::parameter_count,
                                    limits::nesting),
                        true};
    }
    params.push_back(std::exchange(current, {}));
  }
};

template <class Rule>
struct Action : peg::nothing<Rule> {};

#define PTXSIG_ACTION(rule) \
  template <>               \
  struct Action<cxx::grammar::rule> : call<&Collector::rule> {}

PTXSIG_ACTION(const_word);
PTXSIG_ACTION(type_keyword);
PTXSIG_ACTION(type_name);
PTXSIG_ACTION(indirection);
PTXSIG_ACTION(param_name);
PTXSIG_ACTION(inner_pointer);
PTXSIG_ACTION(function_params);
PTXSIG_ACTION(extern_c);
PTXSIG_ACTION(function_name);
PTXSIG_ACTION(array_bound);
PTXSIG_ACTION(template_head);
PTXSIG_ACTION(param);

class Resolver {
 public:
  Resolver(const Collector& collected, const TypeTable& types, DataModel model)
      : collected_(collected), types_(types), model_(model) {}

  [[nodiscard]] std::vector<Param> params() const {
    std::vector<Param> params;
    for (const Written& written : collected_.params) {
      TypeRef type = type_of(written);
      if (type->kind == Kind::void_type) {
        if (collected_.params.size() == 1) break;
        throw SyntaxFault{written.type_name.data(), "a parameter cannot be void"};
      }
      params.push_back(caller_param(std::string(written.name), std::move(type), Evidence::prototype));
    }
    return params;
  }

 private:
  [[nodiscard]] bool mentions_template_parameter(std::string_view name) const {
    while (!name.empty()) {
      const auto length = static_cast<std::size_t>(std::ranges::find_if_not(name, is_word_char) - name.begin());
      const std::string_view word = name.substr(0, length);
      // cu++filt prints a template's parameters as T1, T2 and so on.
      const bool is_numbered = length > 1 && word[0] == 'T' && std::ranges::all_of(word.substr(1), is_digit);
      if (is_numbered || collected_.template_parameters.contains(word)) return true;
      name.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return false;
  }

  [[nodiscard]] TypeRef base_type(std::string_view name) const {
    if (const auto declared = types_.find(name); declared != types_.end()) return declared->second;
    if (TypeRef builtin = cxx::builtin_or_typedef(name, model_)) return builtin;
    if (mentions_template_parameter(name)) return alias_type(std::string(name));
    return named_type(std::string(name), cxx::parse_name(name, false, model_), Evidence::prototype);
  }

  [[nodiscard]] TypeRef function_type(const TypeRef& result, std::string_view list) const {
    if (contains(list, "...")) return alias_type("function");
    Collector inner{.template_parameters = collected_.template_parameters};
    run_grammar<cxx::grammar::prototype, Action>(list, inner);
    std::vector<TypeRef> types;
    for (const Param& param : Resolver(inner, types_, model_).params()) types.push_back(param.type);
    return function_of(result, std::move(types), Evidence::prototype);
  }

  [[nodiscard]] TypeRef type_of(const Written& written) const {
    TypeRef type = base_type(written.type_name);
    for (std::size_t i = 0; i + 1 < written.is_const.size(); ++i) {
      type = pointer_to(type, written.is_const[i], model_.pointer_size);
    }
    if (!written.function_params.empty()) {
      return pointer_to(function_type(type, written.function_params), false, model_.pointer_size);
    }
    // The outermost array of a parameter is a pointer to its first element.
    const std::size_t decayed = written.has_inner_pointer || written.bounds.empty() ? 0 : 1;
    for (std::size_t i = written.bounds.size(); i > decayed; --i) type = array_of(type, written.bounds[i - 1]);
    if (written.has_inner_pointer || decayed != 0)
      return pointer_to(type, written.is_const.back(), model_.pointer_size);
    return type->kind == Kind::array ? pointer_to(element_of(type), written.is_const.back(), model_.pointer_size)
                                     : type;
  }

  const Collector& collected_;
  const TypeTable& types_;
  DataModel model_;
};

Prototype parse_under(DataModel model, std::string_view text, const TypeTable& types) {
  try {
    if (text.size() > limits::prototype_length) {
      throw SyntaxFault{text.data(), fmt::format("it is longer than the limit of {} bytes", limits::prototype_length),
                        true};
    }
    Collector collected;
    run_grammar<cxx::grammar::prototype, Action>(text, collected);
    collected.prototype.params = Resolver(collected, types, model).params();
    return std::move(collected.prototype);
  } catch (const SyntaxFault& fault) {
    throw error_at("<prototype>", text, fault);
  }
}

void add_undeclared_types(const Type& type, std::set<std::string>& names) {
  if (type.kind == Kind::opaque && type.is_named()) names.insert(type.name);
  if (type.element != nullptr) add_undeclared_types(*type.element, names);
  if (type.kind != Kind::function) return;
  for (const Field& param : type.fields) add_undeclared_types(*param.type, names);
}

}  // namespace

Prototype Prototype::parse(std::string_view text, std::optional<Host> host, const TypeTable& types) {
  text = without_byte_order_mark(text);
  Prototype prototype = parse_under({host.value_or(Host::linux_gnu)}, text, types);
  prototype.host = host;
  prototype.params_under = [text = std::string(text), types](DataModel model) {
    return parse_under(model, text, types).params;
  };
  return prototype;
}

std::vector<std::string> Prototype::undeclared_types() const {
  std::set<std::string> names;
  for (const Param& param : params) add_undeclared_types(*param.type, names);
  return {names.begin(), names.end()};
}

}  // namespace ptxsig
