#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ptxsig {

// A folder of entries, each a list of texts under a key. It is private to the user and of bounded size. An entry is
// whole or missing, whoever else writes or is killed, and a folder that cannot be used only makes each one missing.
class CacheFolder {
 public:
  // The one that the environment names. Empty where the cache is off, or cannot be used.
  static std::optional<CacheFolder> open();

  // `key` comes from `hash_of`.
  [[nodiscard]] std::vector<std::string> read(const std::string& key) const;
  void write(const std::string& key, const std::vector<std::string>& texts) const;

 private:
  CacheFolder(std::string path, std::uint64_t most_bytes) : path_(std::move(path)), most_bytes_(most_bytes) {}

  void drop_least_recent() const;

  std::string path_;
  std::uint64_t most_bytes_;
};

}  // namespace ptxsig
