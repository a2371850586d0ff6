#include "toolchain/libclang/probes.hpp"

#include <charconv>

#include "support/text.hpp"
#include "types/stable_name.hpp"

namespace ptxsig {
namespace {

constexpr std::string_view probe_prefix = "ptxsig_";

// A demangler prints a function's address as &f(float), where source code has &f.
std::string without_parameter_lists(std::string name) {
  for (std::size_t at = 0; (at = name.find('&', at)) != std::string::npos; ++at) {
    const std::size_t open = name.find_first_of("(,", at);
    if (open == std::string::npos || name[open] != '(' || !is_word_char(name[at + 1])) continue;
    std::size_t end = open + 1;
    for (std::size_t depth = 1; depth != 0 && end < name.size(); ++end) {
      if (name[end] == '(') ++depth;
      if (name[end] == ')') --depth;
    }
    name.erase(open, end - open);
  }
  return name;
}

std::string kernel_probes(std::span<const WantedKernel> kernels) {
  // sizeof makes clang instantiate the classes that a kernel takes by value, which saves asking for them.
  std::string text =
      "template <decltype(sizeof 0)...> struct ptxsig_Sizes {};\n"
      "template <class R, class... A> ptxsig_Sizes<sizeof(A)...> ptxsig_complete(R (*)(A...));\n";
  // clang would try every overload for each, and a function that is no template can do without.
  std::unordered_map<std::string_view, std::size_t> overloads;
  for (const WantedKernel& kernel : kernels) ++overloads[kernel.name];
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const std::string name = without_parameter_lists(cxx::without_anonymous_scopes(kernels[i].name));
    if (!kernels[i].is_template() && overloads[kernels[i].name] > 1) continue;
    const std::string params = cxx::without_anonymous_scopes(
        joined(kernels[i].params, ", ", [](const Param& param) { return param.type->name; }));
    // The second form chooses among overloads.
    for (const std::string& address : {"&::" + name, fmt::format("static_cast<void (*)({})>(&::{})", params, name)}) {
      if (!is_plain(address) || cxx::cannot_be_spelled(address)) continue;
      text += fmt::format(
          "namespace ptxsig_in{0} {{ auto ptxsig_k{1} = {2}; enum {{ size = sizeof(ptxsig_complete(ptxsig_k{1})) }}; "
          "}}\n",
          text.size(), i, address);
    }
  }
  return text;
}

}  // namespace

std::string probes_for(const SourceFile& file, std::span<const WantedKernel> kernels, const SourceOptions& options,
                       const Questions& questions) {
  const bool is_c = file.dialect == Dialect::c;
  std::string text = is_c ? "" : kernel_probes(kernels);
  for (std::size_t i = 0; i < options.type_names.size(); ++i) {
    text += fmt::format("typedef {0} ptxsig_t{1}; enum {{ ptxsig_size{1} = sizeof(ptxsig_t{1}) }};\n",
                        options.type_names[i], i);
  }
  std::size_t number = 0;
  for (const auto& question : questions)
    text += fmt::format("const long long ptxsig_q{} = {};\n", number++, question.first);
  return text + "typedef int ptxsig_end;\n";
}

std::optional<std::size_t> probe_number(CXCursor cursor, char letter) {
  const std::string name = text_of(libclang().getCursorSpelling(cursor));
  std::size_t number = 0;
  const bool is_probe =
      name.starts_with(std::string(probe_prefix) + letter) && libclang().isInvalidDeclaration(cursor) == 0 &&
      std::from_chars(name.data() + probe_prefix.size() + 1, name.data() + name.size(), number).ec == std::errc();
  return is_probe ? std::optional(number) : std::nullopt;
}

void answer_questions(const TranslationUnit& unit, Questions& questions) {
  const Libclang& clang = libclang();
  std::vector<std::optional<std::int64_t>*> answers;
  for (auto& question : questions) answers.push_back(&question.second);
  for_each_declaration(unit.cursor(), [&](CXCursor cursor) {
    const auto number = cursor.kind == CXCursor_VarDecl ? probe_number(cursor, 'q') : std::nullopt;
    CXEvalResult result = number && *number < answers.size() ? clang.Cursor_Evaluate(cursor) : nullptr;
    if (result == nullptr) return;
    if (clang.EvalResult_getKind(result) == CXEval_Int) *answers[*number] = clang.EvalResult_getAsLongLong(result);
    clang.EvalResult_dispose(result);
  });
}

}  // namespace ptxsig
