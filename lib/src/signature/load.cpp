#include "signature/load.hpp"

#include <algorithm>
#include <utility>

#include "formats/binary/container.hpp"
#include "formats/binary/cubin.hpp"
#include "formats/ptx/reader.hpp"
#include "formats/triton_metadata.hpp"
#include "ptxsig/parallel.hpp"
#include "signature/builds.hpp"
#include "signature/linking.hpp"
#include "signature/state.hpp"
#include "signature/unpacking.hpp"
#include "support/file.hpp"
#include "support/lines.hpp"
#include "support/log.hpp"
#include "toolchain/typed_build.hpp"

// How files become Modules.
namespace ptxsig {
namespace {

using binary::Format;
using binary::PackedImage;

void read_plain(Loading& input, ImageKind kind, const LoadOptions& options, ptx::Reader&& reader) {
  if (!is_wanted(kind, options.images)) return;

  const Bytes bytes = input.content.bytes;
  std::vector<Image>& images = input.images.emplace_back();
  if (kind == ImageKind::ptx) {
    images = std::move(reader).finish(bytes.view);
  } else {
    images.push_back(binary::read_cubin(bytes.view));
  }
  input.content.release_pages();
  const auto lines = kind == ImageKind::ptx ? std::make_shared<const LineIndex>(bytes) : nullptr;
  for (Image& image : images) {
    image.source = input.name;
    image.content = [file = input.content] { return file.unchanged_bytes(); };
    image.lines = lines;
    image.storage.size = image.extent.size();
  }
}

// `reader` has what a stream has shown of itself.
void open_input(Loading& input, const LoadOptions& options, ptx::Reader&& reader) {
  reading(input.content, input.name, [&] {
    const Format format = binary::identify(input.content.bytes.view);
    if (format == Format::text || format == Format::cubin) {
      read_plain(input, format == Format::text ? ImageKind::ptx : ImageKind::cubin, options, std::move(reader));
      return;
    }
    input.packed = binary::list_images(input.content.bytes.view);
    input.images.resize(input.packed.size());
    input.selection = {input.packed, options};
    input.has_code = !input.packed.empty();
  });
}

void open_path(Loading& input, const std::string& path, const LoadOptions& options) {
  input.name = display_name(path);
  ptx::Reader reader(input.name);
  input.content = open_file(path, options.map_files, [&](std::string_view so_far) {
    if (reading({}, input.name, [&] { return binary::identify(so_far); }) != Format::text) return true;
    reader.advance(so_far);
    return reader.progress() > so_far.size() / 2;
  });
  open_input(input, options, std::move(reader));
  if (!input.has_code) input.content = {};
  if (!input.packed.empty() || input.images.empty()) return;
  Image& image = input.images.front().front();
  if (auto metadata = triton_metadata_beside(image))
    image.triton = std::make_shared<const TritonMetadata>(std::move(*metadata));
}

void require_code(const Loading& input) {
  if (!input.has_code) throw Error(ErrorCode::syntax, "no device code: the file holds no CUDA images", {input.name});
}

std::shared_ptr<ModuleState> load_content(FileContent content, std::string name, const LoadOptions& options);

void note_skipped_builds(ModuleState& module) {
  std::map<std::uint32_t, std::vector<std::pair<ImageKind, Arch>>> by_unit;
  for (const SkippedImage& image : module.skipped) by_unit[image.unit.number].emplace_back(image.kind, image.target);
  for (Image& image : module.images) {
    if (const auto found = by_unit.find(image.unit.number); found != by_unit.end())
      image.skipped_builds = found->second;
  }
}

Rebuilding reading_again(const Loading& input, const LoadOptions& options) {
  return {options.gpu,
          [content = input.content, name = input.name, images = options.images, host = options.host](Arch gpu) {
            return Module(load_content(content, name, {.images = images, .host = host, .gpu = gpu}));
          }};
}

std::shared_ptr<ModuleState> finish(Loading input, const LoadOptions& options) {
  input.content.require_unchanged();
  auto state = std::make_shared<ModuleState>();
  state->source = input.name;
  state->host = options.host;
  state->file = input.content;
  state->skipped = input.selection.skipped();
  if (input.selection.only_gpu()) state->rebuilding = reading_again(input, options);
  for (std::vector<Image>& images : input.images) std::ranges::move(images, std::back_inserter(state->images));
  for (const PackedImage& packed : input.packed) {
    if (!packed.kind)
      state->unread.push_back({packed.member, packed.unread_reason, packed.target, packed.unit, packed.storage.size});
  }
  note_skipped_builds(*state);
  drop_parts_for_linking(*state);
  mark_superseded_cubins(*state);
  join_loose_builds(*state);
  log_step("{}: {}, {} unread", input.name, counted(state->images.size(), "image"), state->unread.size());
  return state;
}

std::shared_ptr<ModuleState> load_content(FileContent content, std::string name, const LoadOptions& options) {
  Loading input{.name = std::move(name), .content = std::move(content)};
  open_input(input, options, ptx::Reader(input.name));
  require_code(input);
  unpack_selected({&input, 1}, options);
  return finish(std::move(input), options);
}

std::shared_ptr<ModuleState> load_copy(std::string bytes, std::string name) {
  return load_content({owned_bytes(std::move(bytes))}, std::move(name), {});
}

}  // namespace

std::vector<std::optional<Module>> load_files(std::span<const std::string> paths, const LoadOptions& options,
                                              bool may_lack_code) {
  std::vector<Loading> inputs(paths.size());
  std::vector<std::optional<Module>> modules(paths.size());
  Progress progress(options, paths.size());
  parallel_for(paths.size(), [&](std::size_t i, std::size_t /*worker*/) {
    open_path(inputs[i], paths[i], options);
    if (!may_lack_code) require_code(inputs[i]);
    if (inputs[i].has_code && inputs[i].packed.empty())
      modules[i].emplace(finish(std::exchange(inputs[i], {}), options));
    progress.step();
  });
  unpack_selected(inputs, options);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].packed.empty()) modules[i].emplace(finish(std::move(inputs[i]), options));
  }
  return modules;
}

Module compiled_module(std::string ptx, std::string name, const TypedBuild* types, Rebuilding rebuilding) {
  const auto state = load_copy(std::move(ptx), std::move(name));
  state->is_compiled = true;
  state->rebuilding = std::move(rebuilding);
  for (Image& image : state->images) {
    image.lines = nullptr;
    if (types != nullptr) image.debug = types->debug_for(image);
  }
  return Module(state);
}

Module Module::from_triton(std::string_view ptx, std::string_view cubin, std::string_view metadata_json,
                           const Prototype& prototype, std::span<const std::uint32_t> divisors) {
  const std::string name = "<triton>";
  const auto state = load_copy(std::string(ptx), name);
  if (!cubin.empty()) std::ranges::move(load_copy(std::string(cubin), name)->images, std::back_inserter(state->images));
  for (Image& image : state->images) {
    std::optional<TritonMetadata> metadata = read_triton_metadata(metadata_json, name, image);
    if (!metadata) throw Error(ErrorCode::usage, "the metadata is not Triton's for this kernel", {name});
    metadata->params = prototype.params;
    metadata->divisors.assign(divisors.begin(), divisors.end());
    image.triton = std::make_shared<const TritonMetadata>(std::move(*metadata));
  }
  return Module(state);
}

Module Module::load(const std::string& path, const LoadOptions& options) {
  return load_all({&path, 1}, options).front();
}

std::vector<Module> Module::load_all(std::span<const std::string> paths, const LoadOptions& options) {
  std::vector<Module> modules;
  for (std::optional<Module>& module : load_files(paths, options, false)) modules.push_back(std::move(*module));
  return modules;
}

Module Module::parse(std::string_view bytes, std::string name, const LoadOptions& options) {
  return borrow(owned_bytes(std::string(bytes)), std::move(name), options);
}

Module Module::borrow(Bytes bytes, std::string name, const LoadOptions& options) {
  return Module(load_content({std::move(bytes)}, std::move(name), options));
}

}  // namespace ptxsig
