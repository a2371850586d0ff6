#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <mutex>

#include "ptxsig/error.hpp"
#include "ptxsig/parallel.hpp"
#include "signature/load.hpp"
#include "signature/source/reading.hpp"
#include "signature/source/reading_doubts.hpp"
#include "support/file.hpp"
#include "support/lines.hpp"
#include "support/text.hpp"
#include "toolchain/blind_spots.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/includes.hpp"
#include "toolchain/typed_build.hpp"
#include "types/demangle.hpp"
#include "types/stable_name.hpp"

namespace ptxsig {
namespace {

// What `__CUDA_ARCH__` stood for when the image was compiled.
Arch source_target(const Image& image) {
  return image.compiled_for != 0 && image.compiled_for != image.target.number ? Arch{image.compiled_for} : image.target;
}

std::string qualified_name(std::string_view symbol) { return to_string(*cxx::structured_name(symbol)); }

Declaration declaration_of(const Definition& built, const DebugKernel& debug) {
  Signature signature = describe(built);
  for (Param& param : signature.params)
    param = {
        .name = param.name, .type = param.type, .size = param.size, .align = param.align, .evidence = param.evidence};
  const bool is_template = signature.name.ends_with('>');
  return {.prototype = {.name = std::move(signature.name),
                        .params = std::move(signature.params),
                        .locations = debug.locations,
                        .location = debug.location,
                        .label = "source",
                        .extern_c = !signature.mangled,
                        .host = Host::linux_gnu,
                        .params_under = {}},
          .name = cxx::structured_name(built.entry->symbol),
          .symbol = built.entry->symbol,
          .is_global = true,
          .is_definition = !is_template,
          .is_required = !is_template};
}

Declarations declarations_of(const TypedBuild& build) {
  Declarations found{.path = build.image.source,
                     .functions = {},
                     .others = {},
                     .variables = {},
                     .unknown_variables = {},
                     .types = build.named_types};
  for (const Entry& entry : build.image.entries) {
    if (const DebugKernel* debug = debug_kernel(build.image, entry))
      found.functions.push_back(declaration_of({&build.image, &entry}, *debug));
  }
  for (const Variable& variable : build.image.variables) {
    const auto debug = build.info().variables.find(variable.symbol);
    if (debug != build.info().variables.end())
      found.variables.push_back({variable_name(variable), debug->second.type, debug->second.location, true});
  }
  return found;
}

bool is_host_source(std::string_view path) {
  constexpr std::array<std::string_view, 5> endings{".c", ".cc", ".cpp", ".cxx", ".c++"};
  return std::ranges::any_of(endings, [&](std::string_view ending) { return path.ends_with(ending); });
}

// Whether it has a `__global__` function with no body, which leaves no trace in a build.
bool has_kernel_declaration(std::string_view text) {
  constexpr std::string_view word = "__global__";
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string_view::npos;) {
    const std::size_t end = text.find_first_of("{;", at);
    if (end == std::string_view::npos) break;
    const bool is_instantiation = trimmed(text.substr(0, at)).ends_with("template");
    if (text[end] == ';' && !is_instantiation) return true;
    at = end;
  }
  return false;
}

// A source file, and the kernels of the modules that it names.
struct OpenSource {
  OpenSource(const ListedSource& source, std::span<const Kernel> kernels)
      : listed(source),
        bytes(read_file(source.path)),
        text(utf8_text(bytes.view, source.path)),
        includes(text, source.path, source.options),
        words(includes.words()) {
    const auto is_in_scope = [&](const Definition& definition) { return source.scope.has(definition.image); };
    for (const Kernel& kernel : kernels) {
      if (std::ranges::any_of(kernel.definitions(), is_in_scope)) in_scope.push_back(&kernel);
    }
    std::ranges::copy_if(in_scope, std::back_inserter(named),
                         [&](const Kernel* kernel) { return has_word(cxx::base_name(kernel->symbol())); });
  }

  [[nodiscard]] bool has_word(std::string_view word) const { return includes.is_incomplete() || words.contains(word); }

  const ListedSource& listed;
  Bytes bytes;
  std::string_view text;
  Includes includes;
  std::unordered_set<std::string_view> words;
  std::vector<const Kernel*> in_scope;
  std::vector<const Kernel*> named;
};

// Reads one file for one architecture.
class Reader {
 public:
  Reader(const OpenSource& source, const Image* model, ImageScope scope, const Wanted& wanted, SourceOptions options)
      : source_(source), wanted_(wanted), options_(std::move(options)) {
    reading_.path = display_name(source.listed.path);
    reading_.scope = std::move(scope);
    if (!source.listed.is_cuda && is_host_source(source.listed.path)) reading_.view = View::host;
    options_.compile = source.listed.options;
    if (model == nullptr) return;
    if (model->target) options_.compile.arch = source_target(*model);
    const bool is_debug_build = model->debug && model->debug->is_own() && !model->debug->info(*model).kernels.empty();
    if (is_debug_build) options_.compile.flags.emplace_back("-G");  // Which defines __CUDACC_DEBUG__.
  }

  // The first step, for what the file itself defines and instantiates.
  void compile() {
    const bool is_for_this_machine = options_.host != Host::windows && wanted_.pointer_size == 8;
    const bool has_compiler =
        options_.compile.compiler != Compiler::automatic || ChosenCompiler::find(options_.compile);
    if (!source_.listed.is_cuda || !is_for_this_machine || !has_compiler) return;
    try {
      take(build_types(job(), for_host(options_.compile, options_.host)));
    } catch (const Error& error) {
      if (options_.compile.compiler != Compiler::automatic) throw;
      compile_error_ = error;
    }
  }

  // The second, for the kernels that it only declares, and for named types. `compiled` has those of all files.
  void complete(const std::unordered_set<std::string>& compiled) {
    if (!reading_.compiled) {
      read_without_compiler();
      return;
    }
    instantiate(compiled);
    const auto lacks_type = [&](const std::string& name) { return !reading_.types.contains(name); };
    // Another file's kernel is of interest only where the user asked for this file's declaration to be checked.
    const auto may_declare = [&](const Kernel* kernel) {
      return !compiled.contains(qualified_name(kernel->symbol())) || (is_callers() && !kernel->name().ends_with('>'));
    };
    const bool may_declare_more = std::ranges::any_of(lacking(), may_declare);
    const bool may_expect_more = is_callers() && (reading_.functions.empty() || has_kernel_declaration(source_.text));
    if (!may_declare_more && !may_expect_more && std::ranges::none_of(options_.type_names, lacks_type)) return;
    try {
      add_declared(read_with_libclang(source_.listed.path, wanted_, options_, View::device));
    } catch (const Error& error) {
      if (may_declare_more)
        note("names kernels that it does not define, and libclang cannot read its declarations of them", error);
    }
  }

  [[nodiscard]] std::unordered_set<std::string> function_names() const {
    std::unordered_set<std::string> names;
    for (const Declaration& function : reading_.functions) names.insert(to_string(*function.name));
    return names;
  }

  void move_to(Readings& all) && {
    if (!source_.listed.is_named) {
      for (Declaration& function : reading_.functions) function.is_required = false;
    }
    append(notes_, doubts_about(source_.listed, source_.includes, reading_));
    append(notes_, doubts_about_host(reading_.path, source_.includes, options_.host));
    if (reading_.compiled && !ChosenCompiler::require(options_.compile).is_nvcc())
      append(notes_, doubts_about_nvrtc(reading_.path, source_.includes));
    all.files.push_back(std::move(reading_));
    if (host_reading_) all.files.push_back(std::move(*host_reading_));
    for (Finding& note : notes_) {
      if (std::ranges::count(all.notes, note.message, &Finding::message) == 0) all.notes.push_back(std::move(note));
    }
  }

 private:
  [[nodiscard]] CompileJob job() const { return {source_.listed.path, source_.listed.path, source_.text}; }
  [[nodiscard]] bool is_callers() const { return source_.listed.is_named && source_.listed.scope.images.empty(); }

  void take(const TypedBuild& build) {
    static_cast<Declarations&>(reading_) = declarations_of(build);
    struct Build {
      std::once_flag once;
      std::unordered_map<std::string, Kernel> kernels;
    };
    reading_.compiled = [job = job(), text = source_.bytes, options = options_.compile,
                         plain = std::make_shared<Build>()](std::string_view symbol) -> const Kernel* {
      std::call_once(plain->once, [&] {
        for (const Kernel& kernel : compiled_module(compile_to_ptx(job, options).ptx, job.name).kernels())
          plain->kernels.emplace(key_in_any_build(kernel.symbol()), kernel);
      });
      const auto found = plain->kernels.find(key_in_any_build(symbol));
      return found != plain->kernels.end() ? &found->second : nullptr;
    };
  }

  // The kernels that the file names, and that its build does not have.
  [[nodiscard]] std::vector<const Kernel*> lacking() const {
    const std::unordered_set<std::string> own = function_names();
    const auto is_in_scope = [&](const Definition& definition) { return reading_.scope.has(definition.image); };
    std::vector<const Kernel*> kernels;
    std::ranges::copy_if(source_.named, std::back_inserter(kernels), [&](const Kernel* kernel) {
      return std::ranges::any_of(kernel->definitions(), is_in_scope) && !own.contains(qualified_name(kernel->symbol()));
    });
    return kernels;
  }

  // A file that is compiled at run time has only templates, which the program instantiates by name.
  void instantiate(const std::unordered_set<std::string>& compiled) {
    CompileOptions options = options_.compile;
    for (const Kernel* kernel : lacking()) {
      const std::string& name = kernel->name();
      if (name.ends_with('>') && !cxx::cannot_be_spelled(name) && !compiled.contains(qualified_name(kernel->symbol())))
        options.instantiate.push_back(cxx::without_anonymous_scopes(name));
    }
    std::vector<std::string> type_names;
    std::ranges::copy_if(options_.type_names, std::back_inserter(type_names), [&](const std::string& name) {
      const std::string_view stem = std::string_view(name).substr(0, name.find('<'));
      return source_.has_word(stem.substr(stem.find_last_of(": ") + 1));
    });
    if (type_names.empty() && options.instantiate == options_.compile.instantiate) return;
    try {
      const TypedBuild build = build_types(job(), for_host(options, options_.host), type_names);
      options_.compile = std::move(options);
      take(build);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): libclang can try them one by one.
    }
  }

  void add_declared(Declarations declared) {
    const std::unordered_set<std::string> own_names = function_names();
    std::unordered_set<std::string> own_symbols;
    for (const Declaration& function : reading_.functions) own_symbols.insert(key_in_any_build(function.symbol));
    for (Declaration& function : declared.functions) {
      // What libclang takes for a kernel's definition is none if the compiler did not see it.
      const bool is_new = function.is_global
                              ? !function.is_definition && !own_symbols.contains(key_in_any_build(function.symbol))
                              : !own_names.contains(to_string(*function.name));
      const bool is_own_instance =
          function.prototype.name.ends_with('>') && own_names.contains(to_string(*function.name));
      if (is_new && !is_own_instance) reading_.functions.push_back(std::move(function));
    }
    reading_.others = std::move(declared.others);
    reading_.types.merge(declared.types);
  }

  void read_without_compiler() {
    try {
      static_cast<Declarations&>(reading_) = read_with_libclang(source_.listed.path, wanted_, options_, reading_.view);
      if (!source_.listed.is_cuda && reading_.view == View::device) read_as_host();
      if (compile_error_)
        note("was read by libclang, which may see it otherwise, as the compiler cannot build it", *compile_error_);
    } catch (const Error& error) {
      if (source_.listed.is_named) throw Error(compile_error_.value_or(error));
      note("was passed over, as it cannot be read", compile_error_.value_or(error));
    }
  }

  // A header that tells the two apart gives a caller other types than it gives the device.
  void read_as_host() {
    const bool has_device_macro = source_.includes.has_text("__CUDA_ARCH") || source_.includes.has_text("__NVCC__");
    if (!has_device_macro && host_layout_flags(options_.compile).empty()) return;
    try {
      host_reading_ = {read_with_libclang(source_.listed.path, wanted_, options_, View::host), reading_.scope,
                       View::host};
    } catch (const Error&) {
      return;  // Then no host code includes it.
    }
    for (Declaration& function : host_reading_->functions) function.is_required = false;
    host_reading_->others.clear();
    host_reading_->variables.clear();
    host_reading_->unknown_variables.clear();
  }

  void note(std::string_view what, const Error& cause) {
    notes_.emplace_back(Rule::not_checked, "",
                        fmt::format("{} {}: {}", printable(reading_.path), what, first_error_in(cause)),
                        Location{reading_.path});
  }

  const OpenSource& source_;
  const Wanted& wanted_;
  SourceOptions options_;
  Reading reading_;
  std::optional<Reading> host_reading_;
  std::optional<Error> compile_error_;
  Findings notes_;
};

// One for each architecture that the file may have been built for, where that can make a difference.
void add_readers(const OpenSource& source, const Wanted& wanted, const SourceOptions& options,
                 std::vector<Reader>& readers) {
  std::map<Arch, const Image*> models;
  const Image* first = nullptr;
  for (const Kernel* kernel : source.named.empty() ? source.in_scope : source.named) {
    for (const Definition& definition : kernel->definitions()) {
      if (!source.listed.scope.has(definition.image)) continue;
      models.emplace(source_target(*definition.image), definition.image);
      if (first == nullptr) first = definition.image;
    }
  }
  if (models.size() < 2 || !(source.includes.has_text("__CUDA_ARCH") || source.includes.is_incomplete())) {
    readers.emplace_back(source, first, source.listed.scope, wanted, options);
    return;
  }
  std::map<Arch, ImageScope> scopes;
  for (const Kernel* kernel : source.in_scope) {
    for (const Definition& definition : kernel->definitions()) {
      if (source.listed.scope.has(definition.image))
        scopes[source_target(*definition.image)].images.insert(definition.image);
    }
  }
  for (const auto& [target, model] : models)
    readers.emplace_back(source, model, std::move(scopes[target]), wanted, options);
}

Wanted wanted_from(std::span<const Module> modules, std::span<const Kernel> kernels) {
  Wanted wanted;
  std::unordered_set<std::string_view> symbols;
  for (const Kernel& kernel : kernels) {
    if (symbols.insert(kernel.symbol()).second)
      wanted.kernels.push_back({kernel.name(), kernel.symbol(), kernel.params()});
  }
  for (const Module& module : modules) {
    for (const Image& image : module.images()) {
      for (const Variable& variable : image.variables) {
        if (symbols.insert(variable.symbol).second) wanted.variables.insert(variable_name(variable));
      }
    }
  }
  if (!kernels.empty() && kernels.front().signature().model.pointer_size == 4) wanted.pointer_size = 4;
  return wanted;
}

}  // namespace

std::string variable_name(const Variable& variable) { return qualified_name(variable.symbol); }

Readings read_listed(std::span<const ListedSource> sources, std::span<const Module> modules,
                     std::span<const Kernel> kernels, const SourceOptions& options) {
  const Wanted wanted = wanted_from(modules, kernels);
  std::list<OpenSource> open;
  std::vector<Reader> readers;
  for (const ListedSource& source : sources) {
    // A build may list a file that it has not generated yet.
    if (source.is_named || stamp_of(source.path))
      add_readers(open.emplace_back(source, kernels), wanted, options, readers);
  }

  parallel_for(readers.size(), [&](std::size_t i, std::size_t /*worker*/) { readers[i].compile(); });
  std::unordered_set<std::string> compiled;
  for (const Reader& reader : readers) compiled.merge(reader.function_names());
  parallel_for(readers.size(), [&](std::size_t i, std::size_t /*worker*/) { readers[i].complete(compiled); });

  Readings all;
  for (Reader& reader : readers) std::move(reader).move_to(all);
  return all;
}

}  // namespace ptxsig
