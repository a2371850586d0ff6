#include "command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <array>
#include <charconv>

#include "ptxsig/error.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

namespace ptxsig::command {
namespace {

// "X[,Y[,Z]]", or with x between.
Dim3 parse_extent(std::string_view text) {
  std::array<std::uint32_t, 3> sizes{1, 1, 1};
  const char* at = text.data();
  const char* const end = at + text.size();
  for (std::uint32_t& size : sizes) {
    const auto read = std::from_chars(at, end, size);
    if (read.ec == std::errc() && read.ptr == end) return {sizes[0], sizes[1], sizes[2]};
    if (read.ec != std::errc() || (*read.ptr != ',' && *read.ptr != 'x')) break;
    at = read.ptr + 1;
  }
  throw Error(ErrorCode::usage, backquoted(text) + " is not an extent; write it like 256 or 16,16");
}

std::uint32_t parse_bytes(std::string_view text) {
  std::uint32_t bytes = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), bytes);
  if (read.ec == std::errc() && read.ptr == text.data() + text.size()) return bytes;
  throw Error(ErrorCode::usage, backquoted(text) + " is not a number of bytes");
}

// Adds options to one subcommand.
class Builder {
 public:
  Builder(CLI::App& app, Options& options) : app_(app), options_(options) {
    app.add_flag("-v,--verbose", options.verbose, "Log each step to standard error");
  }

  Builder& text(const char* name, std::string& target, const char* value, const char* description,
                bool required = false) {
    app_.add_option(name, target, description)->type_name(value)->required(required);
    return *this;
  }

  Builder& list(const char* name, std::vector<std::string>& target, const char* value, const char* description) {
    app_.add_option(name, target, description)->type_name(value)->allow_extra_args(name[0] != '-');
    return *this;
  }

  Builder& parsed(const char* name, const char* value, const char* description,
                  const std::function<void(const std::string&)>& take) {
    app_.add_option_function<std::string>(name, take, description)->type_name(value);
    return *this;
  }

  Builder& flag(const char* name, bool& target, const char* description) {
    app_.add_flag(name, target, description);
    return *this;
  }

  Builder& flag(const char* name, const char* description, const std::function<void()>& take) {
    app_.add_flag_callback(name, take, description);
    return *this;
  }

  // `take` gets the word and its place among the `words`, which "|" separates.
  Builder& choice(const char* name, const std::string& words, const char* description,
                  const std::function<void(const std::string&, std::size_t)>& take) {
    return parsed(name, words.c_str(), description, [=](const std::string& word) {
      const std::vector<std::string> all = CLI::detail::split(words, '|');
      const auto found = std::ranges::find(all, word);
      if (found == all.end())
        throw Error(ErrorCode::usage, fmt::format("{} takes {}, not {}", name, words, backquoted(word)));
      take(word, static_cast<std::size_t>(found - all.begin()));
    });
  }

  // The words are in the order of the enumerators.
  template <class Enum>
  Builder& choice(const char* name, const char* words, const char* description, Enum* target) {
    return choice(name, words, description,
                  [target](const std::string&, std::size_t place) { *target = static_cast<Enum>(place); });
  }

  Builder& format(const char* words) {
    return choice("--format", words, "The form of the output",
                  [&options = options_](const std::string& word, std::size_t) { options.format = word; });
  }

  Builder& files(const char* name, bool many) {
    auto* option = app_.add_option(
        name, options_.files,
        many ? "PTX, cubins, fatbins, objects, libraries, programs, wheels, .cu files or folders; - is standard input"
             : "PTX, a cubin, fatbin, object, library or .cu file; - is standard input");
    option->type_name("")->required();
    if (!many) option->expected(1)->allow_extra_args(false);
    return *this;
  }

  Builder& kernel() {
    return text("-k,--kernel", options_.request.kernel, "NAME",
                "A symbol, or a C++ name such as 'img::fill<float, 4>'");
  }

  Builder& prototype() {
    return parsed("--proto", "TEXT", "What the caller passes: a list of C types, or a declaration",
                  [&options = options_](const std::string& text) { options.request.prototype = text; });
  }

  Builder& source() {
    return list("--source", options_.request.sources, "SRC",
                "A .cu file or header that declares the kernels; may be repeated")
        .text("-p", options_.request.options.compile.build_folder, "DIR",
              "Take sources and their flags from DIR/compile_commands.json")
        .choice("--host", "linux|windows|linux-aarch64", "The platform whose C types are meant",
                &options_.request.options.host);
  }

  Builder& arch(const char* description) {
    return parsed("--arch", "ARCH", description, [&options = options_](const std::string& text) {
      options.request.gpu = options.request.options.compile.arch = Arch::parse(text);
    });
  }

  Builder& findings() {
    return text("--accept", options_.accept, "FILE", "A list of findings to accept, each with its reason")
        .format("text|json|sarif|github|junit")
        .fail_on();
  }

  Builder& fail_on() {
    return choice("--fail-on", "error|warning", "The least severity that gives exit code 1", &options_.fail_on);
  }

  Builder& compiling() {
    CompileOptions& compile = options_.request.options.compile;
    app_.option_defaults()->group("For CUDA source");
    flag("--no-cache", "Compile anew, and keep nothing on disk", [&] { compile.use_cache = false; });
    return choice("--compiler", "auto|nvcc|nvrtc", "What compiles a .cu file; auto prefers nvcc", &compile.compiler)
        .list("--instantiate", compile.instantiate, "NAME", "A template kernel to compile, such as 'add<float>'")
        .list("-I", compile.include_folders, "FOLDER", "A folder to search for headers")
        .list("-D", compile.defines, "NAME[=VALUE]", "A macro to define")
        .text("--std", compile.standard, "STANDARD", "The C++ standard; c++17 by default")
        .list("--compiler-flag", compile.flags, "FLAG", "Handed to the compiler as it is: --compiler-flag=-G");
  }

 private:
  CLI::App& app_;
  Options& options_;
};

LaunchShape& launch_of(Options& options) { return options.launch ? *options.launch : options.launch.emplace(); }

void set_oldest_driver(Options& options, Version cuda) {
  if (options.lint.cuda) throw Error(ErrorCode::usage, "--cuda and --driver say the same thing; give one");
  options.lint.cuda = cuda;
}

struct Definition {
  const char* name;
  Subcommand run;
  const char* description;
  const char* examples;
  void (*add_options)(Builder&, Options&);
};

constexpr const char* lays_out = "The GPU to lay parameters out for, such as sm_90";
constexpr const char* compiles_for = "The GPU to compile a .cu file for";

constexpr auto definitions = std::to_array<Definition>({
    {"inspect", inspect, "Show the parameters of each kernel",
     "  ptxsig inspect kernels.ptx\n  ptxsig inspect libfoo.so -k 'gemm<float>' --format json\n  ptxsig inspect "
     "package.whl --summary\n  ptxsig inspect libfoo.so --resources --arch sm_90 --sort registers",
     [](Builder& add, Options& options) {
       add.files("FILE", true).kernel().arch(lays_out).source();
       add.choice("--images", "all|ptx|cubin", "Which images to read", &options.images).format("text|json");
       add.text("--match", options.match, "GLOB", "Only the kernels whose names match, such as '*gemm*'");
       add.flag("--summary", options.summary, "Show on which GPUs and drivers the code runs, and its size");
       add.flag("--resources", options.resources, "Show registers, shared and local memory and the largest block");
       add.choice("--sort", "name|registers|shared|local|stack|block",
                  "The order of --resources: the most demanding first",
                  [&](const std::string&, std::size_t place) { options.sort = static_cast<SortKey>(place); });
       add.flag("--wide", options.wide, "Never shorten or wrap long names").compiling();
     }},
    {"check", check, "Check a prototype, a header or a launch against a kernel",
     "  ptxsig check kernels.ptx -k axpy --proto 'float*, const float*, float, int'\n"
     "  ptxsig check build/kernels --source kernels.h\n  ptxsig check kernels.ptx -k reduce --grid 64 --block 256 "
     "--shared 1024",
     [](Builder& add, Options& options) {
       add.files("FILE", true).kernel().prototype().source().arch("The GPU that will run the kernel, such as sm_90");
       add.list("--caller", options.request.callers, "BINARY",
                "A program whose debug information has its own copies of the structs");
       add.parsed("--grid", "X[,Y[,Z]]", "The launch's grid",
                  [&](const std::string& text) { launch_of(options).grid = parse_extent(text); });
       add.parsed("--block", "X[,Y[,Z]]", "The launch's block",
                  [&](const std::string& text) { launch_of(options).block = parse_extent(text); });
       add.parsed("--cluster", "X[,Y[,Z]]", "The launch's cluster",
                  [&](const std::string& text) { launch_of(options).cluster = parse_extent(text); });
       add.parsed("--shared", "BYTES", "The launch's dynamic shared memory",
                  [&](const std::string& text) { launch_of(options).shared = parse_bytes(text); });
       add.flag("--cooperative", "The launch is cooperative", [&] { launch_of(options).cooperative = true; });
       add.findings().compiling();
     }},
    {"pack", pack, "Build the argument buffer for cuLaunchKernel",
     "  ptxsig pack kernels.ptx -k tint -- 0x7f0000000000 '{1,0.5,0,1}' -3\n  ptxsig pack kernels.ptx --proto 'float, "
     "int' --format hex -- 2.5 7",
     [](Builder& add, Options& options) {
       add.files("FILE", false)
           .list("VALUE", options.values, "",
                 "After --, one for each parameter: -3, 0x7f00, 2.5, true, an enumerator, {1,2,3} or hex:00ff");
       add.kernel().prototype().source().arch(lays_out).format("text|json|hex").compiling();
     }},
    {"snapshot", snapshot, "Write the kernels' signatures to a lock file",
     "  ptxsig snapshot build/kernels -o ptxsig.lock",
     [](Builder& add, Options& options) {
       add.files("FILE", true)
           .text("-o,--output", options.output, "LOCK", "The lock file; - is standard output", true)
           .source();
       add.flag("--force", options.force,
                "Replace a file that is damaged, is no lock file, or has source evidence that this lacks");
       add.arch(compiles_for).format("text|json").compiling();
     }},
    {"diff", diff, "Find changes that would break callers",
     "  ptxsig diff ptxsig.lock build/kernels\n  ptxsig diff origin/main:ptxsig.lock build/kernels --format github",
     [](Builder& add, Options& options) {
       add.text("OLD", options.old, "", "A lock file, a file or folder of device code, or REV:path in git", true)
           .files("NEW", true)
           .source();

       add.arch(compiles_for).findings().compiling();
     }},
    {"lint", lint, "Find what would fail when the code is loaded or linked",
     "  ptxsig lint kernels.ptx --cuda 12.4 --arch sm_80\n  ptxsig lint package.whl --arch sm_80,sm_90,sm_120 --driver "
     "550\n  ptxsig lint --link a.ptx b.ptx",
     [](Builder& add, Options& options) {
       add.files("FILE", true)
           .parsed("--arch", "A,B,...", "The GPUs that must be able to run every kernel", [&](const std::string& text) {
             options.lint.gpus = parse_gpus(text);
             options.request.options.compile.arch = options.lint.gpus.front();
           });
       add.flag("--no-jit", options.lint.no_jit, "Each of those GPUs must have cubins");
       add.parsed("--cuda", "VERSION", "The oldest driver to support, as its CUDA version",
                  [&](const std::string& text) { set_oldest_driver(options, parse_cuda_release(text)); });
       add.parsed("--driver", "VERSION", "The same, as the driver's own version, such as 550",
                  [&](const std::string& text) { set_oldest_driver(options, cuda_of_driver(text)); });
       add.flag("--assemble", options.lint.assemble, "Have ptxas check the instructions of PTX");
       add.flag("--link", options.lint.link, "Check variables and functions across files that are to be linked")
           .findings()
           .compiling();
     }},
    {"bindings", bindings, "Write the kernels' arguments and types for another language",
     "  ptxsig bindings kernels.cu --lang rust -o src/kernels.rs\n  ptxsig bindings kernels.ptx --source kernels.cu "
     "--lang go -o kernels.go --check",
     [](Builder& add, Options& options) {
       add.files("FILE", true)
           .choice("--lang", joined(language_names, "|"), "The language to write",
                   [&](const std::string&, std::size_t place) { options.language = static_cast<Language>(place); });
       add.text("-o,--output", options.output, "OUT", "The file to write; standard output by default");
       add.flag("--check", options.only_checks, "Write nothing, and fail with a diff where OUT is stale");
       add.text("--match", options.match, "GLOB", "Only the kernels and variables whose names match");
       add.text("--package", options.package, "NAME", "Go's package or C#'s namespace; kernels by default");
       add.flag("--force", options.force, "Replace a file that ptxsig did not write");
       add.source().arch("The GPU whose builds are meant").compiling();
     }},
    {"trace", trace, "Show and check the launches of a running program",
     "  ptxsig trace -- python train.py\n  ptxsig trace --quiet --source kernels.cu -- ./app\n  ptxsig trace --match "
     "'gemm*' --format json -o launches.jsonl -- ./app",
     [](Builder& add, Options& options) {
       add.list("PROGRAM", options.program, "", "After --, the program and its arguments");
       add.text("--match", options.match, "GLOB", "Only the kernels whose names match");
       add.flag("-q,--quiet", options.quiet, "Show a launch only where it has a new error or warning");
       add.text("-o,--output", options.output, "OUT",
                "The file to write; standard error by default, and - is standard output");
       add.format("text|json").fail_on().source().compiling();
     }},
    {"rules", rules, "List the rules, or explain one", "  ptxsig rules param-align",
     [](Builder& add, Options& options) {
       add.text("RULE", options.topic, "", "The rule to explain").format("text|json|markdown");
     }},
    {"completion", completion, "Print a shell's completion script", "  source <(ptxsig completion bash)",
     [](Builder& add, Options& options) { add.text("SHELL", options.topic, "", "bash, zsh or fish", true); }},
    {"man", man, "Print the man page", "  ptxsig man | man -l -", [](Builder&, Options&) {}},
});

// Only the subcommand that `first_word` names gets its options: building them all would slow every start.
void define(CLI::App& app, Options& options, std::string_view first_word) {
  app.name("ptxsig");
  app.description("Knows exactly what a CUDA kernel expects");
  app.set_version_flag("--version", "ptxsig " PTXSIG_VERSION, "Print the version");
  app.add_flag("-v,--verbose", options.verbose, "Log each step to standard error");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(34);
  const bool is_named = std::ranges::count(definitions, first_word, &Definition::name) != 0;
  for (const Definition& definition : definitions) {
    if (is_named && definition.name != first_word) continue;
    CLI::App& subcommand = *app.add_subcommand(definition.name, definition.description);
    subcommand.footer(std::string("Examples:\n") + definition.examples);
    Builder builder(subcommand, options);
    definition.add_options(builder, options);
  }
  app.footer(
      "Examples:\n  ptxsig inspect kernels.ptx\n  ptxsig check kernels.ptx -k axpy --proto 'float*, const float*, "
      "float, int'\n"
      "  ptxsig diff ptxsig.lock kernels.ptx\n\nExit codes: 0 fine, 1 a fault was found, 2 could not do the job.");
}

// Takes the traced program's words off the command line, and returns how many are left. CLI11 would read those that
// start with a dash, and split those in brackets.
int take_program(const CLI::App& trace, std::span<const char* const> words, std::size_t first, Options& options) {
  std::size_t end = first;
  for (; end < words.size() && words[end][0] == '-' && words[end] != std::string_view("--"); ++end) {
    const CLI::Option* option = trace.get_option_no_throw(words[end]);
    if (option != nullptr && option->get_expected_max() != 0 && end + 1 < words.size()) ++end;
  }
  const bool has_mark = end < words.size() && words[end][0] == '-';
  std::ranges::copy(words.subspan(end + (has_mark ? 1 : 0)), std::back_inserter(options.program));
  return static_cast<int>(end);
}

}  // namespace

Subcommand parse_command_line(int argc, const char* const* argv, Options& options) {
  CLI::App app;
  const std::span<const char* const> words(argv, argv + argc);
  std::size_t place = 1;
  while (place < words.size() &&
         (words[place] == std::string_view("-v") || words[place] == std::string_view("--verbose")))
    ++place;
  const std::string_view subcommand = place < words.size() ? words[place] : "";
  define(app, options, subcommand);
  if (subcommand == "trace") argc = take_program(*app.get_subcommand("trace"), words, place + 1, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& version) {
    print(version.what() + std::string("\n"));
    return nullptr;
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return nullptr;
  } catch (const CLI::Error& error) {
    const std::string chosen = app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + ' ';
    throw Error(ErrorCode::usage, fmt::format("{}\n  help: see `ptxsig {}--help`", printable(error.what()), chosen));
  }
  if (app.get_subcommands().empty())
    throw Error(ErrorCode::usage, "a subcommand is needed\n\n" + std::string(trimmed(app.help())));
  return std::ranges::find(definitions, app.get_subcommands().front()->get_name(), &Definition::name)->run;
}

std::vector<CommandManual> command_manuals() {
  CLI::App app;
  Options unused;
  define(app, unused, "");
  std::vector<const CLI::App*> commands = std::as_const(app).get_subcommands(nullptr);
  commands.insert(commands.begin(), &app);

  std::vector<CommandManual> manuals;
  for (const CLI::App* command : commands) {
    CommandManual& manual =
        manuals.emplace_back(CommandManual{command->get_name(), command->get_description(), {}, {}});
    const auto* definition = std::ranges::find(definitions, manual.name, &Definition::name);
    if (definition != definitions.end()) manual.examples = definition->examples;
    for (const CLI::Option* option : command->get_options()) {
      OptionManual& entry =
          manual.options.emplace_back(OptionManual{{}, option->get_type_name(), option->get_description()});
      for (const std::string& name : option->get_snames()) entry.flags.push_back('-' + name);
      for (const std::string& name : option->get_lnames()) entry.flags.push_back("--" + name);
      if (option->get_expected_max() == 0) entry.value.clear();
      if (option->get_positional()) entry.value = option->get_name() + (option->get_allow_extra_args() ? "..." : "");
    }
  }
  return manuals;
}

}  // namespace ptxsig::command
