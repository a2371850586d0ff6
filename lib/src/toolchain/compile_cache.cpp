#include <algorithm>
#include <filesystem>

#include "support/file.hpp"
#include "support/hash.hpp"
#include "support/log.hpp"
#include "support/process.hpp"
#include "toolchain/cache_folder.hpp"
#include "toolchain/compilers.hpp"
#include "toolchain/includes.hpp"

// An entry's key covers all that is known before compiling: the compiler, the options, the source and the user's own
// headers. The entry lists what else the compiler read or looked for, and counts only while none of that has changed.
namespace ptxsig {
namespace {

using Clock = std::chrono::system_clock;

// The texts of an entry. After the first two, each file has three.
enum Place : std::uint8_t { compiler_name, ptx_text, first_file };
enum FilePlace : std::uint8_t { file_path, file_stamp, file_hash, texts_per_file };

std::string key_of(const CompileJob& job, const CompileOptions& options, const ChosenCompiler& compiler,
                   const Includes& includes) {
  std::string all;
  const auto add = [&](std::string_view text) { all += fmt::format("{}:{}", text.size(), text); };
  const auto add_list = [&](const std::vector<std::string>& texts) {
    add(std::to_string(texts.size()));
    std::ranges::for_each(texts, add);
  };
  add_list({PTXSIG_VERSION, job.name, hash_of(job.text), job.epilogue, job.wants_types ? "types" : "code",
            standard_of(options), to_string(options.arch)});
  for (const auto* list :
       {&options.include_folders, &options.defines, &options.instantiate, &options.flags, &options.pre_includes})
    add_list(*list);
  if (!job.path.empty() || !options.flags.empty() || !options.include_folders.empty())
    add(std::filesystem::current_path().string());
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH", "CPLUS_INCLUDE_PATH"})
    add(environment(variable));
  for (const std::string& program : compiler.programs(options))
    add_list({program, stamp_of(program).value_or(FileStamp{}).text});
  add_list(compiler.header_folders());
  for (const auto& [path, content] : includes.files()) {
    if (content) add_list({path, hash_of(content->view)});
  }
  return hash_of(all);
}

bool is_unchanged(std::span<const std::string> file) {
  const std::optional<FileStamp> stamp = stamp_of(file[file_path]);
  if (!stamp || file[file_hash].empty()) return !stamp && file[file_hash].empty();
  try {
    return stamp->text == file[file_stamp] || hash_of(read_file(file[file_path]).view) == file[file_hash];
  } catch (const Error&) {
    return false;
  }
}

bool is_current(std::span<const std::string> entry) {
  if (entry.size() < first_file) return false;
  for (std::size_t at = first_file; at + texts_per_file <= entry.size(); at += texts_per_file) {
    if (!is_unchanged(entry.subspan(at, texts_per_file))) return false;
  }
  return true;
}

// Empty where a file changed while the compiler ran, as nothing shows which content it read.
std::vector<std::string> entry_for(const CompilerOutput& output, const Includes& includes, Clock::time_point start) {
  // A file system's clock is coarse, so a file that was only just written can change again under the same stamp.
  constexpr std::chrono::seconds settling_time(2);
  std::vector<std::string> entry{output.compiler, output.ptx};
  for (const auto& [path, content] : includes.files()) {
    const std::optional<FileStamp> stamp = stamp_of(path);
    if (stamp.has_value() != content.has_value() || (stamp && stamp->changed_at > start)) return {};
    const bool has_settled = stamp && stamp->changed_at + settling_time < start;
    entry.insert(entry.end(), {path, has_settled ? stamp->text : "", content ? hash_of(content->view) : ""});
  }
  return entry;
}

}  // namespace

bool is_cached(const CompileJob& job, const CompileOptions& options, const ChosenCompiler& compiler) {
  const std::optional<CacheFolder> cache = options.use_cache ? CacheFolder::open() : std::nullopt;
  return cache && is_current(cache->read(key_of(job, options, compiler, Includes(job.text, job.path, options))));
}

CompilerOutput through_cache(const CompileJob& job, const CompileOptions& options, const ChosenCompiler& compiler,
                             const std::function<CompilerOutput()>& compile) {
  const std::optional<CacheFolder> cache = options.use_cache ? CacheFolder::open() : std::nullopt;
  if (!cache) return compile();
  const Clock::time_point start = Clock::now();
  const Includes own(job.text, job.path, options);
  const bool tells_the_time = own.has_text("__TIME") || own.has_text("__DATE__");
  if (tells_the_time || (own.is_incomplete() && !compiler.is_nvcc())) return compile();

  const std::string key = key_of(job, options, compiler, own);
  if (std::vector<std::string> entry = cache->read(key); is_current(entry)) {
    log_step("{}: found in the compile cache", job.name);
    return {.succeeded = true, .ptx = std::move(entry[ptx_text]), .compiler = std::move(entry[compiler_name])};
  }

  CompilerOutput output = compile();
  // nvcc reads the source anew, where the key has it as it was.
  const bool is_source_the_same =
      job.path.empty() || (stamp_of(job.path) && read_file(job.path).view.ends_with(job.text));
  Includes all(job.text, job.path, options);
  if (!output.is_repeatable || !is_source_the_same || key_of(job, options, compiler, all) != key) return output;
  all.widen(output.included, compiler.header_folders());
  const auto is_known = [&](const std::string& path) { return all.files().at(path).has_value(); };
  const std::vector<std::string> entry = entry_for(output, all, start);
  if (!entry.empty() && std::ranges::all_of(output.included, is_known)) cache->write(key, entry);
  return output;
}

}  // namespace ptxsig
