#include <algorithm>
#include <filesystem>
#include <map>

#include "ptxsig/error.hpp"
#include "ptxsig/parallel.hpp"
#include "signature/load.hpp"
#include "signature/source/reading.hpp"
#include "signature/state.hpp"
#include "support/file.hpp"
#include "support/folders.hpp"
#include "support/log.hpp"
#include "toolchain/compile_commands.hpp"
#include "toolchain/includes.hpp"
#include "types/demangle.hpp"

// A compile_commands.json lists a whole project. This finds the commands that built some modules.
namespace ptxsig {
namespace {

std::string_view bytes_of(const Image& image, const Bytes& content) { return image.extent.in(content.view); }

// Tells which of the modules' images a command made, from the file that it wrote.
class ImageFinder {
 public:
  explicit ImageFinder(std::span<const Module> modules) {
    for (const Module& module : modules) {
      for (const Image& image : module.images()) by_size_.emplace(image.extent.size(), &image);
    }
  }

  // None where the file is missing or stale, or its code was linked again before it was used.
  [[nodiscard]] std::set<const Image*> images_in(const std::string& output) const {
    if (!stamp_of(output)) return {};
    std::optional<Module> built;
    try {
      built = load_files({&output, 1}, {}, true).front();
    } catch (const Error&) {
      return {};
    }
    std::set<const Image*> found;
    for (const Image& own : built ? built->images() : std::span<const Image>()) {
      const Bytes own_content = own.content();
      for (auto [same, end] = by_size_.equal_range(own.extent.size()); same != end; ++same) {
        if (bytes_of(*same->second, same->second->content()) == bytes_of(own, own_content)) found.insert(same->second);
      }
    }
    return found;
  }

 private:
  std::multimap<std::uint64_t, const Image*> by_size_;
};

std::string shown_path(const std::string& absolute) {
  const std::string here = (std::filesystem::current_path() / "").string();
  return absolute.starts_with(here) ? absolute.substr(here.size()) : absolute;
}

// For images that no command is known to have made: the files that name one of their kernels. Where a kernel comes
// from a library's header, no file names it, and any may have it.
void keep_candidates(std::vector<ListedSource>& candidates, const std::set<const Image*>& images) {
  std::set<std::string_view> names;
  for (const Image* image : images) {
    for (const Entry& entry : image->entries) names.insert(cxx::base_name(entry.symbol));
  }
  std::set<std::string_view> unnamed = names;
  std::vector<ListedSource> naming;
  for (const ListedSource& source : candidates) {
    const Bytes text = stamp_of(source.path) ? read_file(source.path) : Bytes{};
    const Includes includes(text.view, source.path, source.options);
    const std::unordered_set<std::string_view> words = includes.words();
    const auto is_named = [&](std::string_view name) { return words.contains(name); };
    if (source.is_named || std::ranges::any_of(names, is_named)) naming.push_back(source);
    std::erase_if(unnamed, is_named);
  }
  if (unnamed.empty()) candidates = std::move(naming);
  for (ListedSource& source : candidates) {
    source.scope.images = images;
    source.output.clear();
  }
}

// One file may be built twice, with other types and yet to the same code. CMake and Meson then name the folder of each
// object after its library: `fast.dir` or `libfast.so.p` for libfast.so.
bool is_in_folder_of(const Image& image, const std::string& output) {
  std::string_view library = file_name(image.source);
  if (contains(output, fmt::format("/{}.p/", library))) return true;
  library = library.substr(0, library.find('.'));
  return contains(output, fmt::format("/{}.dir/", library.substr(library.starts_with("lib") ? 3 : 0)));
}

void keep_likeliest_makers(std::span<ListedSource> sources) {
  const auto is_its_own = [](const Image* image, const ListedSource& source) {
    std::error_code unknown;
    return is_in_folder_of(*image, source.output) || std::filesystem::equivalent(image->source, source.output, unknown);
  };
  std::set<const Image*> settled;
  for (const ListedSource& source : sources) {
    std::ranges::copy_if(source.scope.images, std::inserter(settled, settled.end()),
                         [&](const Image* image) { return is_its_own(image, source); });
  }
  for (ListedSource& source : sources)
    std::erase_if(source.scope.images,
                  [&](const Image* image) { return settled.contains(image) && !is_its_own(image, source); });
}

// A file's other commands are for other libraries, where one is known to have gone into the modules.
void drop_other_commands(std::vector<ListedSource>& candidates, std::span<const ListedSource> makers,
                         const std::set<const Image*>& images) {
  const auto is_for_a_module = [&](const ListedSource& source) {
    return std::ranges::any_of(images, [&](const Image* image) { return is_in_folder_of(*image, source.output); });
  };
  std::set<std::string> placed;
  for (const ListedSource& maker : makers) placed.insert(maker.path);
  for (const ListedSource& candidate : candidates) {
    if (is_for_a_module(candidate)) placed.insert(candidate.path);
  }
  std::erase_if(candidates,
                [&](const ListedSource& source) { return placed.contains(source.path) && !is_for_a_module(source); });
}

// A header has no command of its own. For each image it gets the flags of the file that made that image.
void add_header(const std::string& path, const CompileOptions& nearest, std::span<const ListedSource> makers,
                std::vector<ListedSource>& headers) {
  const auto first = std::ssize(headers);
  for (const ListedSource& maker : makers) {
    CompileOptions options = maker.options;
    std::ranges::copy(nearest.include_folders, std::back_inserter(options.include_folders));
    const auto key = [](const CompileOptions& each) {
      return std::tie(each.defines, each.include_folders, each.pre_includes, each.standard, each.flags);
    };
    auto same = std::find_if(headers.begin() + first, headers.end(),
                             [&](const ListedSource& other) { return key(other.options) == key(options); });
    if (same == headers.end()) same = headers.insert(same, {path, std::move(options), path.ends_with(".cu")});
    same->scope.images.insert(maker.scope.images.begin(), maker.scope.images.end());
  }
  if (std::ssize(headers) == first + 1) headers.back().scope = {};
  if (makers.empty()) headers.push_back({path, nearest, path.ends_with(".cu")});
}

std::vector<ListedSource> sources_of_build(std::span<const CompileCommand* const> commands, bool are_named,
                                           std::span<const Module> modules, const CompileCommands& build,
                                           const CompileOptions& options) {
  const ImageFinder finder(modules);
  std::vector<ListedSource> all(commands.size());

  parallel_for(commands.size(), [&](std::size_t i, std::size_t /*worker*/) {
    const Flags flags = commands[i]->flags();
    all[i] = {shown_path(commands[i]->file),
              combined(flags.options, options),
              true,
              are_named,
              {finder.images_in(flags.output)},
              flags.output};
  });
  keep_likeliest_makers(all);

  std::set<const Image*> unexplained;
  std::vector<ListedSource> sources;
  for (const Module& module : modules) {
    // One that was compiled just now is from no command's output.
    const bool is_compiled = module_state(module).is_compiled && stamp_of(module.source());
    if (is_compiled) sources.push_back({module.source(), build.options_for(module.source()), true});
    std::set<const Image*>& images = is_compiled ? sources.back().scope.images : unexplained;
    for (const Image& image : module.images()) images.insert(&image);
  }
  std::vector<ListedSource> candidates;
  for (ListedSource& source : all) {
    for (const Image* image : source.scope.images) unexplained.erase(image);
    source.is_named = source.is_named || !source.scope.images.empty();
    std::vector<ListedSource>& list = source.scope.images.empty() ? candidates : sources;
    list.push_back(std::move(source));
  }
  std::erase_if(unexplained, [](const Image* image) { return image->entries.empty(); });
  if (!unexplained.empty()) {
    drop_other_commands(candidates, sources, unexplained);
    keep_candidates(candidates, unexplained);
    std::ranges::move(candidates, std::back_inserter(sources));
  }
  log_step("{} of the build's {} may have gone into the modules", sources.size(),
           counted(commands.size(), "CUDA file"));
  return sources;
}

}  // namespace

std::vector<ListedSource> list_sources(std::span<const std::string> paths, std::span<const Module> modules,
                                       const CompileOptions& options) {
  const CompileCommands build(options);
  std::vector<ListedSource> others;
  std::vector<const CompileCommand*> commands;
  for (const std::string& path : paths) {
    const std::size_t before = commands.size();
    std::ranges::copy_if(build.of(path), std::back_inserter(commands), &CompileCommand::is_cuda);
    if (commands.size() == before) others.push_back({path, build.options_for(path), path.ends_with(".cu")});
  }
  if (options.build_folder.empty()) return others;

  const bool are_named = !commands.empty();
  for (const CompileCommand& command : build.all()) {
    if (!are_named && command.is_cuda()) commands.push_back(&command);
  }
  if (commands.empty() && paths.empty())
    throw Error(ErrorCode::usage, "the build compiles no CUDA source", {options.build_folder});
  std::vector<ListedSource> sources = sources_of_build(commands, are_named, modules, build, options);
  std::vector<ListedSource> callers;
  for (ListedSource& other : others) {
    if (build.of(other.path).empty()) {
      add_header(other.path, other.options, sources, callers);
    } else {
      callers.push_back(std::move(other));
    }
  }
  std::ranges::move(callers, std::back_inserter(sources));
  return sources;
}

}  // namespace ptxsig
