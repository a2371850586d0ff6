#include "toolchain/cache_folder.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "formats/binary/read.hpp"
#include "support/file.hpp"
#include "support/folders.hpp"
#include "support/hash.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

// An entry's file has the hash of all that follows it, and then each text after its length in eight bytes.
namespace ptxsig {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t hash_length = 32;

std::uint64_t most_bytes() {
  constexpr std::uint64_t default_megabytes = 1024;
  const std::string text = environment("PTXSIG_CACHE_MB");
  std::uint32_t megabytes = default_megabytes;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), megabytes);
  if (!text.empty() && (read.ec != std::errc() || read.ptr != text.data() + text.size())) {
    throw Error(ErrorCode::usage,
                fmt::format("PTXSIG_CACHE_MB is {}, which is no whole number of megabytes", backquoted(text)));
  }
  return std::uint64_t{megabytes} << 20U;
}

// The entries have a folder to themselves, so that nothing else is ever dropped, whichever folder is named.
std::string folder_from_environment() {
  if (const std::string named = environment("PTXSIG_CACHE_DIR"); !named.empty()) return named + "/compiled";
  if (const std::string base = environment("XDG_CACHE_HOME"); base.starts_with('/')) return base + "/ptxsig/compiled";
  const std::string home = environment("HOME");
  return home.starts_with('/') ? home + "/.cache/ptxsig/compiled" : "";
}

// An entry, or a draft of one that was left by a kill.
bool is_entry_name(std::string_view name) {
  return name.substr(0, name.find('.')).size() == hash_length &&
         name.find_first_not_of("0123456789abcdef") >= hash_length;
}

}  // namespace

std::optional<CacheFolder> CacheFolder::open() {
  const std::uint64_t most = most_bytes();
  std::string path = folder_from_environment();
  if (most == 0 || path.empty()) return std::nullopt;
  if (make_private_folder(path)) return CacheFolder(std::move(path), most);
  log_step("not using the compile cache: {} cannot be created, or is not this user's alone", path);
  return std::nullopt;
}

std::vector<std::string> CacheFolder::read(const std::string& key) const {
  const std::string path = fmt::format("{}/{}", path_, key);
  std::vector<std::string> texts;
  try {
    const Bytes file = read_file(path);
    const std::string_view body = file.view.substr(std::min(hash_length, file.view.size()));
    if (!file.view.starts_with(hash_of(body))) return {};
    for (std::uint64_t at = 0; at < body.size(); at += sizeof(std::uint64_t) + texts.back().size()) {
      texts.emplace_back(
          binary::slice(body, at + sizeof(std::uint64_t), binary::read<std::uint64_t>(body, at, key), key));
    }
  } catch (const Error&) {
    return {};
  }
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return texts;
}

void CacheFolder::write(const std::string& key, const std::vector<std::string>& texts) const {
  std::string body;
  for (const std::string& text : texts) {
    const std::uint64_t length = text.size();
    body.append(reinterpret_cast<const char*>(&length), sizeof length).append(text);
  }
  if (hash_length + body.size() > most_bytes_) return;
  try {
    write_file(fmt::format("{}/{}", path_, key), hash_of(body) + body);
    drop_least_recent();
  } catch (const std::runtime_error& error) {
    log_step("not keeping the result in the compile cache: {}", error.what());
  }
}

void CacheFolder::drop_least_recent() const {
  constexpr std::uint64_t block_size = 4096;  // A file takes whole ones.
  std::vector<std::tuple<fs::file_time_type, std::uint64_t, fs::path>> entries;
  std::error_code gone;  // Another process may be dropping the same.
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const std::uint64_t size = entry.file_size(gone);
    if (!gone && is_entry_name(entry.path().filename().string()))
      entries.emplace_back(entry.last_write_time(gone), (size + block_size - 1) / block_size * block_size,
                           entry.path());
  }
  std::ranges::sort(entries, std::greater());
  std::uint64_t total = 0;
  for (const auto& [used_at, size, path] : entries) {
    total += size;
    if (total > most_bytes_) fs::remove(path, gone);
  }
}

}  // namespace ptxsig
