#include "signature/load.hpp"

#include <algorithm>

#include "formats/arch.hpp"
#include "formats/binary/container.hpp"
#include "formats/binary/cubin.hpp"
#include "formats/ptx/parse.hpp"
#include "formats/triton_metadata.hpp"
#include "ptxsig/parallel.hpp"
#include "signature/builds.hpp"
#include "signature/state.hpp"
#include "support/file.hpp"
#include "support/lines.hpp"
#include "support/log.hpp"
#include "toolchain/typed_build.hpp"

// How files become Modules.
namespace ptxsig {
namespace {

using binary::Format;
using binary::PackedImage;

bool is_wanted(ImageKind kind, ImageFilter filter) {
  return filter == ImageFilter::all || (filter == ImageFilter::ptx) == (kind == ImageKind::ptx);
}

bool is_wanted(const PackedImage& image, const LoadOptions& options) {
  const bool runs =
      !options.gpu || !image.target || !image.kind || Code{*image.kind, image.target}.runs_on(options.gpu);
  return image.kind && is_wanted(*image.kind, options.images) && runs;
}

// The readers of binary formats do not know what they are reading from, nor that it changed under them.
template <class Read>
auto reading(const FileContent& file, const std::string& name, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    file.require_unchanged();
    if (!error.location().file.empty()) throw;
    throw Error(error.code(), error.what(), {name});
  }
}

std::vector<Image> read_images(ImageKind kind, std::string_view bytes, const std::string& name) {
  if (kind == ImageKind::ptx) return ptx::parse(bytes, name);
  std::vector<Image> images;
  images.push_back(binary::read_cubin(bytes));
  return images;
}

// A worker's space for unpacked images, which it uses again so that pages are not faulted in for each.
class Scratch {
 public:
  // The whole payload.
  std::string_view unpacked(const PackedImage& image) {
    if (image.storage.compression == Compression::none) return image.payload;
    if (image.unpacked_size >= capacity_) {
      memory_.reset();
      capacity_ = image.unpacked_size + 1;
      memory_ = std::make_unique_for_overwrite<char[]>(capacity_);
    }
    binary::unpack(image, memory_.get());
    return {memory_.get(), image.unpacked_size};
  }

 private:
  std::unique_ptr<char[]> memory_;
  std::size_t capacity_ = 0;
};

std::string_view own_part(const PackedImage& image, std::string_view unpacked) {
  return image.part ? unpacked.substr(image.part->begin, image.part->end - image.part->begin) : unpacked;
}

Bytes unchanged(const FileContent& file) {
  file.require_unchanged();
  return file.bytes;
}

// One file on its way to being a Module.
struct Loading {
  std::string name;
  FileContent content;
  std::vector<PackedImage> packed;
  std::vector<std::vector<Image>> images;  // For each packed image, or for the file itself.
  bool has_code = true;
};

void read_plain(Loading& input, ImageKind kind, const LoadOptions& options) {
  if (!is_wanted(kind, options.images)) return;

  const Bytes bytes = input.content.bytes;
  std::vector<Image>& images = input.images.emplace_back(read_images(kind, bytes.view, input.name));
  input.content.release_pages();
  const auto lines = kind == ImageKind::ptx ? std::make_shared<const LineIndex>(bytes) : nullptr;
  for (Image& image : images) {
    image.source = input.name;
    image.content = [file = input.content] { return unchanged(file); };
    image.lines = lines;
    image.storage.size = image.extent.end - image.extent.begin;
  }
}

void open_input(Loading& input, const LoadOptions& options, bool may_lack_code) {
  reading(input.content, input.name, [&] {
    const Format format = binary::identify(input.content.bytes.view);
    if (format == Format::text || format == Format::cubin) {
      read_plain(input, format == Format::text ? ImageKind::ptx : ImageKind::cubin, options);
      return;
    }
    input.packed = binary::list_images(input.content.bytes.view);
    input.images.resize(input.packed.size());
    input.has_code = !input.packed.empty();
    if (!input.has_code && !may_lack_code)
      throw Error(ErrorCode::syntax, "no device code: the file holds no CUDA images");
  });
}

// `identity` is the same for all images of one payload.
Bytes content_of(const PackedImage& packed, const FileContent& file, const std::shared_ptr<const void>& identity) {
  const auto file_owner = unchanged(file).owner;
  if (packed.storage.compression == Compression::none)
    return {own_part(packed, packed.payload), packed.owner ? packed.owner : file_owner};
  // An image's kernels are mostly described in a row, so each thread keeps the last one that it unpacked.
  thread_local std::pair<std::shared_ptr<const void>, Bytes> last;
  if (last.first != identity) {
    last = {};
    const auto own = std::make_shared<Scratch>();
    last = {identity, {own->unpacked(packed), own}};
  }
  return {own_part(packed, last.second.view), last.second.owner};
}

void place(Image& image, const PackedImage& packed) {
  image.member = packed.member;
  image.unit = packed.unit;
  image.storage = packed.storage;
  // Only the fatbin knows that a cubin is for a family, and only the cubin may know that it is for one GPU.
  const bool adds_nothing = packed.target.suffix == 0 && packed.target.number == image.target.number;
  if (image.kind == ImageKind::cubin && packed.target && !adds_nothing) image.target = packed.target;
}

// Reads the image at `first`, and those after it that share its payload.
void read_packed(Loading& input, std::size_t first, const LoadOptions& options, Scratch& scratch) {
  const auto name_of = [&](const PackedImage& packed) { return fmt::format("{}({})", input.name, packed.member); };
  const PackedImage& lead = input.packed[first];
  const std::string_view unpacked = reading(input.content, name_of(lead), [&] { return scratch.unpacked(lead); });
  const std::shared_ptr<const void> identity = std::make_shared<const char>();
  for (std::size_t i = first; i == first || (i < input.packed.size() && share_a_payload(lead, input.packed[i])); ++i) {
    const PackedImage& packed = input.packed[i];
    if (!is_wanted(packed, options)) continue;
    const std::string name = name_of(packed);
    input.images[i] =
        reading(input.content, name, [&] { return read_images(*packed.kind, own_part(packed, unpacked), name); });
    const bool has_lines = packed.is_whole_file && packed.kind == ImageKind::ptx;
    const auto lines =
        has_lines ? std::make_shared<const LineIndex>(content_of(packed, input.content, identity)) : nullptr;
    for (Image& image : input.images[i]) {
      place(image, packed);
      image.source = input.name;
      image.lines = lines;
      image.content = [packed, file = input.content, identity] { return content_of(packed, file, identity); };
    }
  }
}

class Progress {
 public:
  Progress(const LoadOptions& options, std::size_t total) : report_(options.progress), total_(total) {}

  void step() {
    if (!report_) return;
    const std::scoped_lock lock(mutex_);
    report_(++done_, total_);
  }

 private:
  const std::function<void(std::size_t, std::size_t)>& report_;
  std::size_t total_;
  std::size_t done_ = 0;
  std::mutex mutex_;
};

void read_all_packed(std::span<Loading> inputs, const LoadOptions& options) {
  std::vector<std::pair<Loading*, std::size_t>> jobs;
  for (Loading& input : inputs) {
    for (std::size_t i = 0; i < input.packed.size(); ++i) {
      const bool has_job =
          !jobs.empty() && share_a_payload(jobs.back().first->packed[jobs.back().second], input.packed[i]);
      if (is_wanted(input.packed[i], options) && !has_job) jobs.emplace_back(&input, i);
    }
  }
  if (jobs.empty()) return;
  log_step("unpacking {}", counted(jobs.size(), "image"));
  Progress progress(options, jobs.size());
  std::vector<Scratch> scratch(worker_count());
  parallel_for(jobs.size(), [&](std::size_t job, std::size_t worker) {
    read_packed(*jobs[job].first, jobs[job].second, options, scratch[worker]);
    progress.step();
  });
}

std::shared_ptr<ModuleState> finish(Loading& input, Host host) {
  input.content.require_unchanged();
  auto state = std::make_shared<ModuleState>();
  state->source = input.name;
  state->host = host;
  state->file = input.content;
  for (std::vector<Image>& images : input.images) std::ranges::move(images, std::back_inserter(state->images));
  for (const PackedImage& packed : input.packed) {
    if (!packed.kind)
      state->unread.push_back({packed.member, packed.unread_reason, packed.target, packed.unit, packed.storage.size});
  }
  drop_parts_for_linking(*state);
  mark_superseded_cubins(*state);
  join_loose_builds(*state);
  log_step("{}: {}, {} unread", input.name, counted(state->images.size(), "image"), state->unread.size());
  return state;
}

std::shared_ptr<ModuleState> load_bytes(Bytes bytes, std::string name, const LoadOptions& options) {
  Loading input{.name = std::move(name), .content = {std::move(bytes)}, .packed = {}, .images = {}};
  open_input(input, options, false);
  read_all_packed({&input, 1}, options);
  return finish(input, options.host);
}

}  // namespace

std::vector<std::optional<Module>> load_files(std::span<const std::string> paths, const LoadOptions& options,
                                              bool may_lack_code) {
  std::vector<Loading> inputs(paths.size());
  Progress progress(options, paths.size());
  parallel_for(paths.size(), [&](std::size_t i, std::size_t /*worker*/) {
    inputs[i].name = display_name(paths[i]);
    inputs[i].content = open_file(paths[i], options.map_files);
    open_input(inputs[i], options, may_lack_code);
    if (!inputs[i].has_code) inputs[i].content = {};
    if (inputs[i].packed.empty() && !inputs[i].images.empty()) {
      Image& image = inputs[i].images.front().front();
      if (auto metadata = triton_metadata_beside(image))
        image.triton = std::make_shared<const TritonMetadata>(std::move(*metadata));
    }
    progress.step();
  });
  read_all_packed(inputs, options);

  std::vector<std::optional<Module>> modules(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].has_code) modules[i].emplace(finish(inputs[i], options.host));
  }
  return modules;
}

Module compiled_module(std::string ptx, std::string name, const TypedBuild* types, Rebuilding rebuilding) {
  const auto state = load_bytes(owned_bytes(std::move(ptx)), std::move(name), {});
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
  const auto state = load_bytes(owned_bytes(std::string(ptx)), name, {});
  if (!cubin.empty())
    std::ranges::move(load_bytes(owned_bytes(std::string(cubin)), name, {})->images, std::back_inserter(state->images));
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
  return Module(load_bytes(std::move(bytes), std::move(name), options));
}

}  // namespace ptxsig
