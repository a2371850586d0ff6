#include "formats/ptx/parse.hpp"

#include "formats/ptx/builder.hpp"
#include "formats/ptx/messages.hpp"
#include "formats/ptx/static_shared.hpp"
#include "support/lines.hpp"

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

template <>
struct Action<grammar::own_statement> : call<&Builder::own_statement> {};

}  // namespace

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

std::vector<Image> parse(std::string_view bytes, const std::string& name) {
  const std::string_view text = utf8_text(bytes, name);
  Builder builder(bytes);
  try {
    run_grammar<grammar::file, Action>(text, builder);
  } catch (const SyntaxFault& fault) {
    throw error_at(name, text, fault);
  }
  std::vector<Image> images = std::move(builder).finish();
  if (images.empty()) {
    const bool is_source = contains(text, "__global__");
    throw Error(ErrorCode::syntax,
                is_source ? "this is CUDA source, not PTX; a file whose name ends in .cu is compiled first"
                          : "no CUDA code: this is not PTX, a cubin, a fatbin, an object, a program or an archive",
                {name});
  }
  for (Image& image : images) add_static_shared(image, bytes);
  return images;
}

}  // namespace ptxsig::ptx
