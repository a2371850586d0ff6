#include "ptxsig/bindings.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <set>

#include "bindings/printing.hpp"
#include "ptxsig/error.hpp"
#include "signature/state.hpp"
#include "support/file.hpp"
#include "support/folders.hpp"
#include "support/lines.hpp"
#include "support/process.hpp"

namespace ptxsig {
namespace {

constexpr std::string_view go_keywords =
    " break case chan const continue default defer else fallthrough for func go goto if import interface map package "
    "range return select struct switch type var ";

constexpr std::string_view csharp_keywords =
    " abstract as base bool break byte case catch char checked class const continue decimal default delegate do double "
    "else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface internal "
    "is lock long namespace new null object operator out override params private protected public readonly ref return "
    "sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof uint ulong unchecked "
    "unsafe ushort using virtual void volatile while ";

// An anonymous namespace's symbol has a hash of the source's path.
bool depends_on_the_build(std::string_view symbol) {
  return contains(symbol, "_GLOBAL__N_") || contains(symbol, "_INTERNAL_") || contains(symbol, "__nv_static_");
}

std::string package_of(const BindingsOptions& options) {
  if (options.package.empty()) return options.language == Language::csharp ? "Kernels" : "kernels";
  const std::string_view keywords = options.language == Language::csharp ? csharp_keywords : go_keywords;
  const auto is_identifier = [&](const std::string& word) {
    return !is_digit(word.front()) && generated::unreserved(word, keywords) == word &&
           std::ranges::all_of(word, [](char c) { return is_word_char(c) && c != '$'; });
  };
  const std::vector<std::string> words = split(options.package, '.');
  if (joined(words, ".") == options.package && std::ranges::all_of(words, is_identifier) &&
      (words.size() == 1 || options.language == Language::csharp))
    return options.package;
  throw Error(ErrorCode::usage, backquoted(options.package) + " is no name for a package");
}

// As it was written, whatever git or an editor did to its line breaks since. Empty where there is no such file.
std::string text_in(const std::string& path) {
  if (!stamp_of(path)) return {};
  const Bytes bytes = read_file(path);
  return replaced(utf8_text(bytes.view, path), "\r\n", "\n");
}

}  // namespace

Bindings bindings(const Inputs& inputs, const Request& request, const BindingsOptions& options) {
  using namespace generated;
  const std::string package = package_of(options);
  std::mutex mutex;
  std::set<std::string> left_out;
  Interface interface = interface_of(inputs, request, [&](const Module& module, const std::string& symbol) {
    if (!options.match.empty() && !matches_glob(options.match, source_name(symbol))) return false;
    if (!module_state(module).is_compiled || !depends_on_the_build(symbol)) return true;
    const std::scoped_lock lock(mutex);
    left_out.insert(source_name(symbol));
    return false;
  });
  for (const std::string& name : left_out) {
    interface.gaps
        .emplace_back(Rule::not_checked, name,
                      shown_name(name) + " is left out: its symbol differs from build to build", Location{},
                      "give the file that the program loads, with this as its source", Setting::source)
        .severity = Severity::warning;
  }
  if (interface.kernels.empty() && interface.variables.empty()) {
    if (!left_out.empty()) {
      const Finding& last = interface.gaps.back();
      throw Error(ErrorCode::kernel_missing, fmt::format("{}\n  help: {}", last.message, last.help), {}, last.setting);
    }
    throw Error(ErrorCode::kernel_missing,
                options.match.empty() ? "there are no readable kernels or variables to write bindings for"
                                      : "no kernel's or variable's whole name matches " + backquoted(options.match));
  }
  Declarations declarations = declare(interface);
  constexpr std::array printers{print_c, print_rust, print_go, print_csharp, print_python};
  Bindings result{printers.at(static_cast<std::size_t>(options.language))(declarations, package),
                  declarations.kernels.size(), std::move(interface.gaps)};
  for (Finding& doubt : declarations.doubts) {
    doubt.help = "give the kernels' source";
    doubt.setting = Setting::source;
  }
  append(result.gaps, std::move(declarations.doubts));
  return result;
}

void Bindings::write(const std::string& path, bool force) const {
  const std::string old = text_in(path);
  if (old == text) return;
  if (!force && !old.empty() && !contains(old.substr(0, old.find('\n')), generated::generated_mark))
    throw Error(ErrorCode::io, "the file was not written by ptxsig\n  help: choose another, or replace it anyway",
                {path}, Setting::force);
  write_file(path, text);
}

std::string Bindings::difference_from(const std::string& path) const {
  const std::string old = text_in(path);
  if (old == text) return {};
  const TemporaryFolder folder;
  write_file(folder / "old", old);
  write_file(folder / "new", text);
  const ProcessResult diff = run_process(
      {"diff", "-au", "--label", printable(path), "--label", printable(path), folder / "old", folder / "new"});
  if (diff.output.empty())
    throw Error(ErrorCode::io, "the file is stale, and diff failed: " + printable(diff.errors), {path});
  return diff.output;
}

}  // namespace ptxsig
