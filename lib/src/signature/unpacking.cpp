#include "signature/unpacking.hpp"

#include <algorithm>

#include "formats/binary/cubin.hpp"
#include "formats/binary/fatbin.hpp"
#include "formats/ptx/reader.hpp"
#include "ptxsig/parallel.hpp"
#include "support/large_memory.hpp"
#include "support/lines.hpp"
#include "support/log.hpp"

namespace ptxsig {
namespace {

using binary::PackedImage;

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
      capacity_ = image.unpacked_size + image.unpacked_size / 4 + 1;
      memory_ = large_memory(capacity_);
    }
    binary::unpack(image, memory_.get());
    return {memory_.get(), image.unpacked_size};
  }

 private:
  std::shared_ptr<char[]> memory_;
  std::size_t capacity_ = 0;
};

std::string_view own_part(const PackedImage& image, std::string_view unpacked) {
  return image.part ? image.part->in(unpacked) : unpacked;
}

// `identity` is the same for all images of one payload.
Bytes content_of(const PackedImage& packed, const FileContent& file, const std::shared_ptr<const void>& identity) {
  const auto file_owner = file.unchanged_bytes().owner;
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
void read_packed(Loading& input, std::size_t first, Scratch& scratch) {
  const auto name_of = [&](const PackedImage& packed) { return fmt::format("{}({})", input.name, packed.member); };
  const PackedImage& lead = input.packed[first];
  const std::string_view unpacked = reading(input.content, name_of(lead), [&] { return scratch.unpacked(lead); });
  const std::shared_ptr<const void> identity = std::make_shared<const char>();
  for (std::size_t i = first; i == first || (i < input.packed.size() && share_a_payload(lead, input.packed[i])); ++i) {
    const PackedImage& packed = input.packed[i];
    if (!input.selection.is_due(i)) continue;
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

struct Job {
  Loading* input;
  std::size_t first;

  [[nodiscard]] const PackedImage& lead() const { return input->packed[first]; }
};

std::vector<Job> due_jobs(std::span<Loading> inputs) {
  std::vector<Job> jobs;
  for (Loading& input : inputs) {
    for (std::size_t i = 0; i < input.packed.size(); ++i) {
      const bool has_job = !jobs.empty() && share_a_payload(jobs.back().lead(), input.packed[i]);
      if (input.selection.is_due(i) && !has_job) jobs.push_back({&input, i});
    }
  }
  // A large one that came last would leave the other cores idle. The rest keep their order, as neighbours are alike.
  constexpr std::uint64_t large = std::uint64_t{4} << 20;
  std::ranges::stable_sort(jobs, std::greater(), [](const Job& job) { return job.lead().unpacked_size / large; });
  return jobs;
}

void unpack_due(std::span<Loading> inputs, const LoadOptions& options) {
  const std::vector<Job> jobs = due_jobs(inputs);
  if (jobs.empty()) return;
  log_step("unpacking {}", counted(jobs.size(), "image"));
  Progress progress(options, jobs.size());
  std::vector<Scratch> scratch(worker_count());
  parallel_for(jobs.size(), [&](std::size_t job, std::size_t worker) {
    read_packed(*jobs[job].input, jobs[job].first, scratch[worker]);
    progress.step();
  });
}

}  // namespace

void unpack_selected(std::span<Loading> inputs, const LoadOptions& options) {
  unpack_due(inputs, options);
  for (Loading& input : inputs) input.selection.start_second_round(input.images);
  unpack_due(inputs, options);
}

}  // namespace ptxsig
