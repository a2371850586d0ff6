#include "toolchain/libclang/declarations.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "support/file.hpp"
#include "support/lines.hpp"
#include "support/text.hpp"
#include "toolchain/libclang/translation_unit.hpp"
#include "toolchain/libclang/type_reader.hpp"
#include "types/demangle.hpp"
#include "types/name.hpp"
#include "types/type.hpp"

// libclang shows no instantiations of templates, so declarations that name them, "probes", are added to the source.
// Each is called ptxsig_<letter><number>: k for a kernel, t for a type, q for a question; ptxsig_end closes them.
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

std::string kernel_probes(std::span<const Kernel> kernels) {
  // sizeof makes clang instantiate the classes that a kernel takes by value.
  std::string text =
      "template <decltype(sizeof 0)...> struct ptxsig_Sizes {};\n"
      "template <class R, class... A> ptxsig_Sizes<sizeof(A)...> ptxsig_complete(R (*)(A...));\n";
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const std::string name = without_parameter_lists(without_anonymous_scopes(kernels[i].name()));
    if (cxx::is_unspeakable(name) || !is_plain(name)) continue;
    const std::string params = without_anonymous_scopes(
        joined(kernels[i].params(), ", ", [](const Param& param) { return param.type->name; }));
    // The second form chooses among overloads.
    for (const std::string& address : {"&::" + name, fmt::format("static_cast<void (*)({})>(&::{})", params, name)}) {
      if (!is_plain(address) || cxx::is_unspeakable(address)) continue;
      text += fmt::format(
          "namespace ptxsig_in{0} {{ auto ptxsig_k{1} = {2}; enum {{ size = sizeof(ptxsig_complete(ptxsig_k{1})) }}; "
          "}}\n",
          text.size(), i, address);
    }
  }
  return text;
}

std::string probes_for(const SourceFile& file, std::span<const Kernel> kernels, const SourceOptions& options,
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

// Calls visit(cursor) for each declaration in or below a namespace, outside system headers.
void for_each_declaration(CXCursor scope, const std::function<void(CXCursor)>& visit) {
  for_each_child(scope, [&](CXCursor child) {
    if (libclang().Location_isInSystemHeader(libclang().getCursorLocation(child)) != 0) return;
    const bool is_scope =
        child.kind == CXCursor_Namespace || child.kind == CXCursor_LinkageSpec || child.kind == CXCursor_UnexposedDecl;
    is_scope ? for_each_declaration(child, visit) : visit(child);
  });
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

std::optional<CXCursor> function_named_in(CXCursor expression) {
  std::optional<CXCursor> function;
  for_each_child(expression, [&](CXCursor child) {
    const CXCursor named = libclang().getCursorReferenced(child);
    const bool is_function = child.kind == CXCursor_DeclRefExpr && named.kind == CXCursor_FunctionDecl;
    if (!function) function = is_function ? named : function_named_in(child);
  });
  return function;
}

class Collector {
 public:
  Collector(const SourceFile& file, std::span<const Kernel> kernels, const SourceOptions& options, Questions& questions)
      : file_(file),
        kernels_(kernels),
        options_(options),
        types_(cxx::DataModel::of(options.host, file.pointer_size), questions) {
    for (const Kernel& kernel : kernels) kernel_names_.insert(cxx::base_name(kernel.symbol()));
  }

  Declarations collect(const TranslationUnit& unit) && {
    bool is_closed = false;
    for_each_child(unit.cursor(), [&](CXCursor cursor) {
      is_closed = cursor.kind == CXCursor_TypedefDecl && text_of(clang_.getCursorSpelling(cursor)) == "ptxsig_end";
    });
    if (!is_closed)
      throw Error(ErrorCode::compile, "the file ends early: a brace, a comment or an #if is still open", {file_.path});
    for_each_declaration(unit.cursor(), [&](CXCursor cursor) {
      if (cursor.kind == CXCursor_FunctionDecl) add_function(cursor);
      if (cursor.kind == CXCursor_VarDecl) add_instance(cursor);
      if (cursor.kind == CXCursor_TypedefDecl) add_type(cursor);
    });
    return std::move(found_);
  }

 private:
  Prototype prototype_of(CXCursor function, std::string name) {
    Prototype prototype;
    prototype.name = std::move(name);
    prototype.label = "source";
    prototype.location = location_of(clang_.getCursorLocation(function));
    for (int i = 0; i < clang_.Cursor_getNumArguments(function); ++i) {
      const CXCursor param = clang_.Cursor_getArgument(function, static_cast<unsigned>(i));
      std::string param_name = text_of(clang_.getCursorSpelling(param));
      // The members of a pack share a name.
      if (std::ranges::count(prototype.params, param_name, &Param::name) != 0) param_name.clear();
      prototype.params.push_back(
          caller_param(std::move(param_name), types_.parameter(clang_.getCursorType(param)), Evidence::source));
      prototype.locations.push_back(location_of(clang_.getCursorLocation(param)));
      if (prototype.params.back().size == 0) {
        throw Error(
            ErrorCode::unknown_type,
            fmt::format("the type {} is declared but not defined", backquoted(prototype.params.back().type->name)),
            prototype.locations.back());
      }
    }
    return prototype;
  }

  void add_function(CXCursor function) {
    bool is_global = false;
    for_each_child(function, [&](CXCursor child) {
      is_global =
          is_global || (child.kind == CXCursor_AnnotateAttr && text_of(clang_.getCursorSpelling(child)) == "kernel");
    });
    std::string name = text_of(clang_.getCursorSpelling(function));
    if ((!is_global && !kernel_names_.contains(name)) ||
        clang_.Cursor_isNull(clang_.getSpecializedCursorTemplate(function)) == 0)
      return;

    const std::string symbol = text_of(clang_.Cursor_getMangling(function));
    const bool is_unmangled = symbol == name || symbol == '_' + name;  // 32-bit Windows adds the underscore.
    for (CXCursor scope = function; !is_unmangled &&
                                    (scope = clang_.getCursorSemanticParent(scope)).kind != CXCursor_TranslationUnit &&
                                    clang_.Cursor_isNull(scope) == 0;) {
      const std::string word = scope.kind == CXCursor_Namespace ? text_of(clang_.getCursorSpelling(scope)) : "";
      if (!word.empty() && is_word_char(word.front())) name.insert(0, word + "::");
    }
    Declaration declaration{prototype_of(function, std::move(name)), is_global};
    declaration.prototype.extern_c = is_unmangled && file_.dialect != Dialect::c;
    // A header that the file includes may well declare the kernels of other modules.
    declaration.is_required = is_global && (declaration.prototype.location.file.ends_with(file_.path) ||
                                            clang_.isCursorDefinition(function) != 0);

    // Of several declarations of one function, the last is usually the definition, and names its parameters.
    const auto [place, is_new] = by_usr_.try_emplace(text_of(clang_.getCursorUSR(function)), found_.functions.size());
    if (is_new) found_.functions.emplace_back();
    Declaration& kept = found_.functions[place->second];
    declaration.is_required = declaration.is_required || kept.is_required;
    for (std::size_t i = 0; i < std::min(kept.prototype.params.size(), declaration.prototype.params.size()); ++i) {
      if (declaration.prototype.params[i].name.empty())
        declaration.prototype.params[i].name = kept.prototype.params[i].name;
    }
    kept = std::move(declaration);
  }

  void add_instance(CXCursor probe) {
    const auto index = probe_number(probe, 'k');
    if (!index || *index >= kernels_.size() || !is_template(kernels_[*index])) return;
    if (!found_.instances.empty() && found_.instances.back().first == *index) return;
    if (const auto function = function_named_in(probe))
      found_.instances.emplace_back(*index, prototype_of(*function, kernels_[*index].name()));
  }

  void add_type(CXCursor probe) {
    const auto index = probe_number(probe, 't');
    if (index && *index < options_.type_names.size()) {
      found_.types.emplace(options_.type_names[*index], types_.value(clang_.getTypedefDeclUnderlyingType(probe)));
    }
  }

  const Libclang& clang_ = libclang();
  const SourceFile& file_;
  std::span<const Kernel> kernels_;
  const SourceOptions& options_;
  TypeReader types_;
  std::unordered_set<std::string_view> kernel_names_;
  std::unordered_map<std::string, std::size_t> by_usr_;
  Declarations found_;
};

// A `.h` may be meant for nvcc, for a C++ compiler with its own float4, or for C.
std::vector<Dialect> dialects_for(std::string_view path) {
  if (path.ends_with(".cu") || path.ends_with(".cuh")) return {Dialect::cuda};
  if (path.ends_with(".c")) return {Dialect::c};
  if (path.ends_with(".h")) return {Dialect::cuda, Dialect::cxx, Dialect::c};
  return {Dialect::cuda, Dialect::cxx};
}

}  // namespace

Declarations read_declarations(const std::string& path, std::span<const Kernel> kernels, const SourceOptions& options) {
  SourceFile file{display_name(path), std::string(utf8_text(read_file(path).bytes.view, path))};
  if (!kernels.empty() && kernels.front().signature().pointer_size == 4) file.pointer_size = 4;
  std::optional<Error> first_error;
  for (const Dialect dialect : dialects_for(path)) {
    file.dialect = dialect;
    Questions questions;
    const TranslationUnit unit(file, probes_for(file, kernels, options, questions), options);
    if (const std::optional<Error> error = unit.error()) {
      if (!first_error) first_error = error;
      continue;
    }
    Declarations found = Collector(file, kernels, options, questions).collect(unit);
    // An answer can reveal the fields of a base class, and so raise a question about the class derived from it.
    for (std::size_t answered = 0; answered < questions.size();) {
      answered = questions.size();
      const TranslationUnit again(file, probes_for(file, kernels, options, questions), options);
      answer_questions(again, questions);
      found = Collector(file, kernels, options, questions).collect(again);
    }
    return found;
  }
  throw Error(first_error.value());
}

}  // namespace ptxsig
