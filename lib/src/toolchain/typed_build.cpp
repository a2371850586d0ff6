#include "toolchain/typed_build.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "formats/ptx/debug_sections.hpp"
#include "formats/ptx/reader.hpp"
#include "support/file.hpp"
#include "support/lines.hpp"
#include "support/text.hpp"
#include "toolchain/parameter_names.hpp"
#include "toolchain/type_probes.hpp"
#include "types/demangle.hpp"

namespace ptxsig {
namespace {

void name_unused_parameters(DebugInfo& info, const CompileJob& job) {
  std::map<std::string, std::pair<Bytes, std::vector<std::size_t>>> files;  // With where each line starts.
  for (auto& [symbol, kernel] : info.kernels) {
    const std::string& path = kernel.location.file;
    const bool is_source = path == job.name;
    if (std::ranges::all_of(kernel.params, [](const Param& param) { return param.type != nullptr; }) ||
        !(is_source || stamp_of(path)))
      continue;
    auto& [text, starts] = files[path];
    if (starts.empty()) {
      text = is_source ? Bytes{job.text, nullptr} : read_file(path);
      starts = line_starts_in(text.view);
    }
    if (kernel.location.line != 0 && kernel.location.line <= starts.size())
      name_parameters(kernel.params, cxx::base_name(symbol), text.view.substr(starts[kernel.location.line - 1]));
  }
}

constexpr std::string_view unsigned_char_macro = "__CHAR_UNSIGNED__=1";

TypedBuild read_build(std::string ptx, const CompileJob& job, const CompileOptions& options,
                      std::span<const std::string> type_names) {
  const Bytes text = owned_bytes(std::move(ptx));
  TypedBuild build{std::move(ptx::parse(text.view, job.name).front()), {}};
  Image& image = build.image;
  image.source = job.name;
  image.content = [text] { return Bytes(text); };

  ptx::DebugSections sections =
      ptx::assemble_debug_sections(text.view, image.debug ? image.debug->directives() : std::span<const Extent>());
  for (auto& [number, path] : sections.files) {
    // Messages name a file as the user did: a header beside "src/k.cu" is in "src".
    const std::filesystem::path given(job.path);
    const std::string folder =
        (job.path.empty() ? std::filesystem::current_path() : std::filesystem::absolute(given).parent_path()) / "";
    if (path.starts_with(folder)) path = (given.parent_path() / path.substr(folder.size())).string();
  }
  const dwarf::Tree tree(sections.views());
  dwarf::TypeReader types(tree, {host_of(options)}, Evidence::source);
  learn_from_probes(tree, types);
  DebugInfo info = read_debug_info(image, tree, types, sections.files);
  name_unused_parameters(info, job);
  build.named_types = take_answers(info, type_names);
  std::erase_if(image.variables, [](const Variable& variable) { return is_probe(variable.symbol); });
  image.debug = std::make_shared<const DebugSource>(std::move(info));
  return build;
}

// An answer can show the members of a class, and so raise more questions. A template can go on doing so for ever.
CompilerOutput build_with_probes(const ChosenCompiler& compiler, CompileJob job, const CompileOptions& options,
                                 std::span<const std::string> type_names) {
  constexpr std::size_t most_rounds = 4;
  CompilerOutput output = compiler.run(job, options);
  compiler.require_success(output, job);
  std::size_t asked = 0;
  for (std::size_t round = 0; round < most_rounds; ++round) {
    const Probes probes = probes_for(read_build(output.ptx, job, options, type_names), type_names);
    if (probes.count <= std::exchange(asked, probes.count)) break;
    job.epilogue = probes.text;
    CompilerOutput next = compiler.run(job, options);
    if (!next.succeeded) {
      // A probe may name what the source keeps private. Anything else, such as a full disk, may pass.
      output.is_repeatable = output.is_repeatable && contains(next.log, "): error");
      break;
    }
    output = std::move(next);
  }
  return output;
}

bool fits(const DebugKernel& kernel, const Entry& entry) {
  return std::ranges::equal(kernel.params, entry.params, {}, &Param::size, &DeclaredParam::size);
}

bool fits(const DebugVariable& known, const Variable& variable) { return known.type->size == variable.size; }

template <class Item, class Known>
std::unordered_map<std::string, Known> under_symbols_of(const std::vector<Item>& items,
                                                        const std::unordered_map<std::string, Known>& known) {
  std::unordered_map<std::string, const Known*> by_key;
  for (const auto& [symbol, each] : known) {
    // Two with one key cannot be told apart.
    if (const auto [place, is_new] = by_key.emplace(key_in_any_build(symbol), &each); !is_new) place->second = nullptr;
  }
  std::unordered_map<std::string, Known> renamed;
  for (const Item& item : items) {
    const auto same = known.find(item.symbol);
    const Known* found = same != known.end() ? &same->second : by_key[key_in_any_build(item.symbol)];
    if (found != nullptr && fits(*found, item)) renamed.emplace(item.symbol, *found);
  }
  return renamed;
}

}  // namespace

std::shared_ptr<const DebugSource> TypedBuild::debug_for(const Image& other) const {
  return std::make_shared<const DebugSource>(
      DebugInfo{under_symbols_of(other.entries, info().kernels), under_symbols_of(other.variables, info().variables)});
}

CompileOptions for_host(CompileOptions options, Host host) {
  if (host == Host::linux_aarch64) options.defines.emplace_back(unsigned_char_macro);
  return options;
}

Host host_of(const CompileOptions& options) {
  return std::ranges::count(options.defines, unsigned_char_macro) != 0 ? Host::linux_aarch64 : Host::linux_gnu;
}

TypedBuild build_types(CompileJob job, const CompileOptions& options, std::span<const std::string> type_names) {
  job.wants_types = true;
  job.epilogue = probes_for_names(type_names);
  const ChosenCompiler compiler = ChosenCompiler::require(options);
  CompilerOutput output =
      through_cache(job, options, compiler, [&] { return build_with_probes(compiler, job, options, type_names); });
  try {
    return read_build(std::move(output.ptx), job, options, type_names);
  } catch (const Error& error) {
    throw Error(error.code(), error.what(), {job.name});
  }
}

std::string key_in_any_build(std::string_view symbol) {
  const std::string stable = cxx::stable_symbol(symbol);
  return stable.empty()
             ? fmt::format("{} {}", to_string(*cxx::structured_name(symbol)), cxx::stable_declaration(symbol))
             : stable;
}

}  // namespace ptxsig
