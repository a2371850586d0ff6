#include "support/folders.hpp"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <set>

#include "ptxsig/error.hpp"
#include "support/file.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

namespace fs = std::filesystem;

// Links wait until all real paths have been seen, so that libk.so gives way to the libk.so.1 that it points to.
class FolderWalk {
 public:
  FolderContent run(const fs::path& folder) && {
    add(fs::directory_entry(folder), fs::canonical(folder));
    for (; !links_.empty(); links_.pop_front()) {
      std::error_code broken;
      const fs::path target = fs::canonical(links_.front(), broken);
      if (broken) {
        content_.broken_links.push_back(links_.front().path().string());
      } else {
        add(links_.front(), target);
      }
    }
    for (auto* list : {&content_.files, &content_.broken_links, &content_.hidden}) std::ranges::sort(*list);
    return std::move(content_);
  }

 private:
  void add(const fs::directory_entry& entry, const fs::path& real_path) {
    if (!seen_.insert(real_path.string()).second) return;
    if (entry.is_regular_file()) content_.files.push_back(entry.path().string());
    if (!entry.is_directory()) return;
    for (const fs::directory_entry& child : std::set<fs::directory_entry>(fs::directory_iterator(entry), {})) {
      const fs::path name = child.path().filename();
      if (name.string().starts_with('.')) {
        content_.hidden.push_back(child.path().string());
      } else if (child.is_symlink()) {
        links_.push_back(child);
      } else {
        add(child, real_path / name);
      }
    }
  }

  FolderContent content_;
  std::set<std::string> seen_;
  std::deque<fs::directory_entry> links_;
};

fs::path absolute_path(const std::string& path) {
  const fs::path normal = fs::absolute(path.empty() ? "." : path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

}  // namespace

FolderContent list_folder(const std::string& folder) {
  try {
    return FolderWalk().run(folder);
  } catch (const fs::filesystem_error& error) {
    throw Error(ErrorCode::io, "cannot list: " + error.code().message(),
                {error.path1().empty() ? folder : error.path1().string()});
  }
}

bool is_folder(const std::string& path) {
  std::error_code unknown;
  return fs::is_directory(path, unknown);
}

bool make_private_folder(const std::string& path) {
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  ::mkdir(path.c_str(), S_IRWXU);
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid() &&
         (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

std::string temporary_root() {
  const std::string chosen = environment("TMPDIR");
  return chosen.empty() ? "/tmp" : chosen;
}

std::vector<std::string> find_files(std::string_view folder, std::string_view pattern) {
  std::string escaped;
  for (const char c : folder) escaped.append(contains("*?[\\", {&c, 1}) ? "\\" : "").push_back(c);
  glob_t found{};
  std::vector<std::string> paths;
  if (::glob(fmt::format("{}/{}", escaped, pattern).c_str(), 0, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  ::globfree(&found);
  return paths;
}

TemporaryFolder::TemporaryFolder() : path_(temporary_root() + "/ptxsig-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) throw_system_error("create", path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string folder_of(const std::string& path) {
  return is_folder(path) ? path : fs::path(path).parent_path().string();
}

RelativePaths::RelativePaths(const std::string& folder)
    : folder_(absolute_path(folder)), real_folder_(fs::weakly_canonical(folder_)) {}

std::string RelativePaths::as_written(const std::string& file) const {
  const fs::path path = absolute_path(file);
  if (const fs::path inside = path.lexically_relative(folder_); !inside.empty() && *inside.begin() != "..")
    return inside.generic_string();
  std::call_once(has_ways_up_, [&] {
    fs::path way_up;
    for (fs::path ancestor = folder_;; ancestor = ancestor.parent_path(), way_up /= "..") {
      ways_up_.emplace(fs::weakly_canonical(ancestor), way_up);
      if (!ancestor.has_relative_path()) break;
    }
  });
  // The two paths may reach the folder that they share by different links. At the latest they share the root.
  for (fs::path ancestor = path.parent_path();; ancestor = ancestor.parent_path()) {
    const auto shared = ways_up_.find(fs::weakly_canonical(ancestor));
    if (shared != ways_up_.end()) return (shared->second / path.lexically_relative(ancestor)).generic_string();
  }
}

std::string RelativePaths::resolved(const std::string& file) const {
  const fs::path path = fs::absolute(file);
  return (fs::weakly_canonical(path.parent_path()) / path.filename()).lexically_relative(real_folder_).generic_string();
}

}  // namespace ptxsig
