#include "toolchain/declarations.hpp"

#include <algorithm>
#include <unordered_set>

#include "support/file.hpp"
#include "support/lines.hpp"
#include "support/text.hpp"
#include "toolchain/libclang/probes.hpp"
#include "types/demangle.hpp"
#include "types/name.hpp"

namespace ptxsig {
namespace {

std::optional<CXCursor> function_named_in(CXCursor expression) {
  std::optional<CXCursor> function;
  for_each_child(expression, [&](CXCursor child) {
    const CXCursor named = libclang().getCursorReferenced(child);
    const bool is_function = child.kind == CXCursor_DeclRefExpr && named.kind == CXCursor_FunctionDecl;
    if (!function) function = is_function ? named : function_named_in(child);
  });
  return function;
}

// The rest of the file from a place in it, or from the macro that holds that place.
std::string_view text_from(CXCursor cursor, CXSourceLocation location) {
  CXFile file = nullptr;
  unsigned offset = 0;
  libclang().getExpansionLocation(location, &file, nullptr, nullptr, &offset);
  std::size_t size = 0;
  const char* text =
      file != nullptr ? libclang().getFileContents(libclang().Cursor_getTranslationUnit(cursor), file, &size) : nullptr;
  return text != nullptr && offset <= size ? std::string_view(text, size).substr(offset) : "";
}

bool comes_from_macro(CXCursor function, std::string_view name) {
  return !text_from(function, libclang().getCursorLocation(function)).starts_with(name);
}

// libclang takes a function whose body it skipped for a mere declaration.
bool has_body(CXCursor function) {
  const Libclang& clang = libclang();
  const std::string_view rest = text_from(function, clang.getRangeEnd(clang.getCursorExtent(function)));
  const std::size_t end = rest.find_first_of("{;");
  return end != std::string_view::npos && rest[end] == '{';
}

bool is_annotated(CXCursor declaration, std::string_view word) {
  bool is_found = false;
  for_each_child(declaration, [&](CXCursor child) {
    is_found =
        is_found || (child.kind == CXCursor_AnnotateAttr && text_of(libclang().getCursorSpelling(child)) == word);
  });
  return is_found;
}

class Collector {
 public:
  Collector(const SourceFile& file, const Wanted& wanted, const SourceOptions& options, Questions& questions)
      : file_(file),
        kernels_(wanted.kernels),
        variable_names_(wanted.variables),
        options_(options),
        names_(file.dialect == Dialect::c),
        types_({options.host, file.pointer_size}, names_, questions) {
    for (const WantedKernel& kernel : kernels_) kernel_names_.insert(cxx::base_name(kernel.symbol));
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
      if (cursor.kind == CXCursor_VarDecl) add_variable(cursor);
      if (cursor.kind == CXCursor_TypedefDecl) add_type(cursor);
    });
    found_.path = file_.path;
    return std::move(found_);
  }

 private:
  Prototype prototype_of(CXCursor function, std::string name) {
    Prototype prototype;
    prototype.name = std::move(name);
    prototype.label = "source";
    prototype.host = options_.host;
    prototype.location = location_of(clang_.getCursorLocation(function));
    std::unordered_set<std::string> param_names;
    for (int i = 0; i < clang_.Cursor_getNumArguments(function); ++i) {
      const CXCursor param = clang_.Cursor_getArgument(function, static_cast<unsigned>(i));
      std::string param_name = text_of(clang_.getCursorSpelling(param));
      // The members of a pack share a name.
      if (!param_names.insert(param_name).second) param_name.clear();
      prototype.params.push_back(
          caller_param(std::move(param_name), types_.parameter(clang_.getCursorType(param)), Evidence::source));
      prototype.locations.push_back(location_of(clang_.getCursorLocation(param)));
    }
    return prototype;
  }

  void add_function(CXCursor function) {
    const bool is_global = is_annotated(function, "kernel");
    if (clang_.Cursor_isNull(clang_.getSpecializedCursorTemplate(function)) == 0) return;
    const std::string word = text_of(clang_.getCursorSpelling(function));
    // A macro that makes a kernel mostly defines it, but nothing shows that.
    const bool is_from_macro = is_global && comes_from_macro(function, word);
    const bool is_definition = is_from_macro || has_body(function);
    if (!is_global && !kernel_names_.contains(word)) {
      if (!is_definition) found_.others.push_back({word, location_of(clang_.getCursorLocation(function))});
      return;
    }

    const std::string symbol = text_of(clang_.Cursor_getMangling(function));
    const bool is_unmangled = symbol == word || symbol == '_' + word;  // 32-bit Windows adds the underscore.
    const NameRef name = is_unmangled ? cxx::make_name({.word = word}) : names_.of_declaration(function);
    Declaration declaration{prototype_of(function, to_string(*name)), name, symbol, is_global, is_definition};
    declaration.prototype.extern_c = is_unmangled && file_.dialect != Dialect::c;
    // A header that the file includes may well declare the kernels of other modules.
    const bool is_in_file = declaration.prototype.location.file.ends_with(file_.path);
    declaration.is_required = is_global && (is_in_file || (is_definition && !is_from_macro));

    // Of several declarations of one function, the last is usually the definition, and names its parameters.
    const auto [place, is_new] = by_usr_.try_emplace(text_of(clang_.getCursorUSR(function)), found_.functions.size());
    if (is_new) found_.functions.emplace_back();
    Declaration& kept = found_.functions[place->second];
    declaration.is_required |= kept.is_required;
    declaration.is_definition |= kept.is_definition;
    for (std::size_t i = 0; i < std::min(kept.prototype.params.size(), declaration.prototype.params.size()); ++i) {
      if (declaration.prototype.params[i].name.empty())
        declaration.prototype.params[i].name = kept.prototype.params[i].name;
    }
    kept = std::move(declaration);
  }

  void add_instance(CXCursor probe) {
    const auto index = probe_number(probe, 'k');
    if (!index || *index >= kernels_.size() || !kernels_[*index].is_template() || index == last_instance_) return;
    const auto function = function_named_in(probe);
    if (!function) return;
    const WantedKernel& kernel = kernels_[*index];
    found_.functions.push_back({prototype_of(*function, std::string(kernel.name)), cxx::structured_name(kernel.symbol),
                                std::string(kernel.symbol), true});
    last_instance_ = index;
  }

  void add_variable(CXCursor variable) {
    const std::string name = to_string(*names_.of_declaration(variable));
    const bool is_definition = clang_.isCursorDefinition(variable) != 0;

    const bool is_devices = is_annotated(variable, "device");
    if (is_definition && !is_devices) return;  // The host may have a variable of its own by that name.
    const Location location = location_of(clang_.getCursorLocation(variable));
    if (!variable_names_.contains(name)) {
      if (is_devices && location.file.ends_with(file_.path)) found_.unknown_variables.push_back({name, location});
      return;
    }
    // Of several declarations, the last knows the most.
    const std::size_t place = variable_places_.try_emplace(name, found_.variables.size()).first->second;
    if (place == found_.variables.size()) found_.variables.emplace_back();
    found_.variables[place] = {name, types_.value(clang_.getCursorType(variable)), location, is_definition};
  }

  void add_type(CXCursor probe) {
    const auto index = probe_number(probe, 't');
    if (index && *index < options_.type_names.size()) {
      found_.types.emplace(options_.type_names[*index], types_.value(clang_.getTypedefDeclUnderlyingType(probe)));
    }
  }

  const Libclang& clang_ = libclang();
  const SourceFile& file_;
  std::span<const WantedKernel> kernels_;
  const std::unordered_set<std::string>& variable_names_;
  const SourceOptions& options_;
  NameReader names_;
  TypeReader types_;
  std::unordered_set<std::string_view> kernel_names_;
  std::unordered_map<std::string, std::size_t> by_usr_;
  std::unordered_map<std::string, std::size_t> variable_places_;
  std::optional<std::size_t> last_instance_;  // Each has two probes.
  Declarations found_;
};

// A `.h` may be meant for nvcc, for a C++ compiler with its own float4, or for C.
std::vector<Dialect> dialects_for(std::string_view path) {
  if (path.ends_with(".cu") || path.ends_with(".cuh")) return {Dialect::cuda};
  if (path.ends_with(".c")) return {Dialect::c};
  if (path.ends_with(".h")) return {Dialect::cuda, Dialect::cxx, Dialect::c};
  return {Dialect::cuda, Dialect::cxx};
}

void require_sizes(const Declarations& found) {
  for (const Declaration& function : found.functions) {
    const Prototype& prototype = function.prototype;
    const auto open = std::ranges::find(prototype.params, 0U, &Param::size);
    if (open == prototype.params.end()) continue;
    throw Error(ErrorCode::unknown_type,
                fmt::format("the type {} is declared but not defined", backquoted(open->type->name)),
                prototype.locations[static_cast<std::size_t>(open - prototype.params.begin())]);
  }
}

}  // namespace

Declarations read_with_libclang(const std::string& path, const Wanted& wanted, const SourceOptions& options,
                                View view) {
  const std::span<const WantedKernel> kernels = wanted.kernels;
  SourceFile file{display_name(path), std::string(utf8_text(read_file(path).view, path))};
  file.pointer_size = wanted.pointer_size;
  file.view = view;
  std::optional<Error> first_error;
  for (const Dialect dialect : dialects_for(path)) {
    file.dialect = dialect;
    Questions questions;
    const TranslationUnit unit(file, probes_for(file, kernels, options, questions), options);
    if (const std::optional<Error> error = unit.error()) {
      if (!first_error) first_error = error;
      continue;
    }
    Declarations found = Collector(file, wanted, options, questions).collect(unit);
    // An answer can reveal the fields of a class, and so raise more questions. A template can go on doing so for ever.
    constexpr std::size_t most_readings = 16;
    for (std::size_t answered = 0, readings = 1; answered < questions.size() && readings < most_readings; ++readings) {
      answered = questions.size();
      const TranslationUnit again(file, probes_for(file, kernels, options, questions), options);
      answer_questions(again, questions);
      found = Collector(file, wanted, options, questions).collect(again);
    }
    require_sizes(found);
    return found;
  }
  throw Error(first_error.value());
}

}  // namespace ptxsig
