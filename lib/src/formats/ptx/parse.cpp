#include "formats/ptx/parse.hpp"

#include "formats/ptx/builder.hpp"
#include "formats/ptx/messages.hpp"

namespace ptxsig::ptx {
namespace {

template <class Rule>
struct Action : peg::nothing<Rule> {};

#define PTXSIG_ACTION(rule) \
  template <>               \
  struct Action<grammar::rule> : call<&Builder::rule> {}

PTXSIG_ACTION(version);
PTXSIG_ACTION(version_number);
PTXSIG_ACTION(target_word);
PTXSIG_ACTION(address_bits);
PTXSIG_ACTION(linkage);
PTXSIG_ACTION(unknown_directive);
PTXSIG_ACTION(between_modules);
PTXSIG_ACTION(statement);
PTXSIG_ACTION(own_statement);
PTXSIG_ACTION(alignment);
PTXSIG_ACTION(lanes);
PTXSIG_ACTION(element_type);
PTXSIG_ACTION(pointer);
PTXSIG_ACTION(pointee_space);
PTXSIG_ACTION(hidden);
PTXSIG_ACTION(param_name);
PTXSIG_ACTION(param_length);
PTXSIG_ACTION(param);
PTXSIG_ACTION(entry_name);
PTXSIG_ACTION(tuning_name);
PTXSIG_ACTION(tuning_operand);
PTXSIG_ACTION(tuning);
PTXSIG_ACTION(entry_body);
PTXSIG_ACTION(func_name);
PTXSIG_ACTION(func_body);
PTXSIG_ACTION(space_keyword);
PTXSIG_ACTION(attribute);
PTXSIG_ACTION(variable_type);
PTXSIG_ACTION(variable_name);
PTXSIG_ACTION(dimension_length);
PTXSIG_ACTION(open_dimension);
PTXSIG_ACTION(initialiser);
PTXSIG_ACTION(declarator);

template <>
struct Action<grammar::old_entry_body> : call<&Builder::entry_body> {};

}  // namespace

void parse_file(std::string_view text, Builder& builder) { run_grammar<grammar::file, Action>(text, builder); }

void parse_statements(std::string_view text, Builder& builder) {
  run_grammar<grammar::statements, Action>(text, builder);
}

std::vector<Variable> parse_variables(std::string_view declaration) try {
  Builder builder(declaration);
  run_grammar<grammar::variable, Action>(declaration, builder);
  std::vector<Image> images = std::move(builder).finish();
  return images.empty() ? std::vector<Variable>() : std::move(images.front().variables);
} catch (const SyntaxFault&) {
  return {};
}

bool starts_module(std::string_view text) try {
  return run_grammar<grammar::module_start>(text);
} catch (const SyntaxFault&) {
  return false;
}

std::optional<std::size_t> module_length(std::string_view text) try {
  Builder builder(text);
  run_grammar<grammar::embedded_module, Action>(text, builder);
  return builder.end_of_own_statements();
} catch (const SyntaxFault&) {
  return std::nullopt;
}

}  // namespace ptxsig::ptx
