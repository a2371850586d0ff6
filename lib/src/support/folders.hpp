#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

// Listing and making folders, and naming files relative to one.
namespace ptxsig {

// Each list is sorted. Links are followed, and what several paths lead to stands once, by its own path if it has one.
struct FolderContent {
  std::vector<std::string> files;
  std::vector<std::string> broken_links;
  std::vector<std::string> hidden;  // Files and folders whose names start with a dot. Those folders are not entered.
};

FolderContent list_folder(const std::string& folder);

inline std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_folder(const std::string& path);

// Creates it where it is missing. False unless it is then this user's, and nobody else can look into it.
bool make_private_folder(const std::string& path);

// The folder that holds a file, or the folder itself.
std::string folder_of(const std::string& path);

// TMPDIR, or /tmp.
std::string temporary_root();

// The paths under `folder` that match a shell pattern, sorted. Only `pattern` may have wildcards.
std::vector<std::string> find_files(std::string_view folder, std::string_view pattern);

// A folder that is removed, with all that is in it, when this object is destroyed.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string operator/(std::string_view name) const { return path_ + '/' + std::string(name); }

 private:
  std::string path_;
};

// Names files relative to one folder.
class RelativePaths {
 public:
  explicit RelativePaths(const std::string& folder);

  // Keeps the links in the path as they were written, since where they lead differs between machines.
  [[nodiscard]] std::string as_written(const std::string& file) const;

  // Follows the links among its folders.
  [[nodiscard]] std::string resolved(const std::string& file) const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path real_folder_;
  mutable std::once_flag has_ways_up_;
  mutable std::map<std::filesystem::path, std::filesystem::path>
      ways_up_;  // From the real path of each ancestor to "../..".
};

}  // namespace ptxsig
