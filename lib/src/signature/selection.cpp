#include "signature/selection.hpp"

#include <algorithm>

#include "signature/linking.hpp"

namespace ptxsig {
namespace {

using binary::PackedImage;
using Run = ImageSelection::Run;

// A cubin or PTX outside a fatbin shows its target only once it is read.
std::optional<Code> stated_code(const PackedImage& image) {
  return image.kind && image.target ? std::optional(Code{*image.kind, image.target}) : std::nullopt;
}

template <class Test>
bool has_kernel(std::span<const std::vector<Image>> images, Run unit, Test test) {
  for (const std::vector<Image>& own : unit.in(images)) {
    for (const Image& image : own) {
      if (std::ranges::any_of(image.entries, test, &Entry::symbol)) return true;
    }
  }
  return false;
}

}  // namespace

bool is_wanted(ImageKind kind, ImageFilter filter) noexcept {
  return filter == ImageFilter::all || (filter == ImageFilter::ptx) == (kind == ImageKind::ptx);
}

ImageSelection::ImageSelection(std::span<const PackedImage> packed, const LoadOptions& options)
    : packed_(packed), options_(&options) {
  for (std::size_t i = 0; i < packed.size(); ++i) {
    const PackedImage& image = packed[i];
    fates_.push_back(image.kind && is_wanted(*image.kind, options.images) ? Fate::due : Fate::unwanted);
    if (i == 0 || image.unit.number != packed[i - 1].unit.number) units_.push_back({i, i});
    ++units_.back().end;
    if (image.kind == ImageKind::cubin && may_be_link_result(image.unit))
      linked_targets_[image.unit.zip_member].insert(image.target);
  }
  is_for_gpu_ = can_narrow_to_gpu();
  for (const Run unit : units_) {
    if (is_for_gpu_) {
      choose_for_gpu(unit);
    } else if (is_link_input(packed[unit.begin].unit)) {
      choose_one_of_link_input(unit);
    }
  }
}

bool ImageSelection::is_link_input(const Unit& unit) const {
  return unit.is_relocatable && unit.host_file == HostFile::program && linked_targets_.contains(unit.zip_member);
}

bool ImageSelection::can_narrow_to_gpu() const {
  // Whether any other relocatable cubin serves a GPU depends on the kernels of all the images.
  const auto is_still_to_link = [&](const PackedImage& image) {
    return image.unit.is_relocatable && !is_link_input(image.unit);
  };
  return options_->gpu && std::ranges::none_of(packed_, is_still_to_link) &&
         std::ranges::any_of(units_, [&](Run unit) { return serving_code(unit).has_value(); });
}

bool ImageSelection::is_served_by_link_result(Run unit) const {
  const Unit& own = packed_[unit.begin].unit;
  if (!is_link_input(own)) return false;
  const auto serves = [&](Arch target) { return Code{ImageKind::cubin, target}.runs_on(options_->gpu); };
  const auto is_serving_cubin = [&](const PackedImage& image) {
    return image.kind == ImageKind::cubin && serves(image.target);
  };
  return std::ranges::any_of(unit.in(packed_), is_serving_cubin) &&
         std::ranges::any_of(linked_targets_.at(own.zip_member), serves);
}

// Of a link's input, only the PTX can serve.
std::optional<Code> ImageSelection::serving_code(Run unit) const {
  if (is_served_by_link_result(unit)) return std::nullopt;
  std::optional<Code> best;
  for (std::size_t i = unit.begin; i < unit.end; ++i) {
    const std::optional<Code> code = stated_code(packed_[i]);
    if (!code || (packed_[i].unit.is_relocatable && code->kind != ImageKind::ptx)) continue;
    if (fates_[i] == Fate::due && code->runs_on(options_->gpu)) best = std::max(best, code);
  }
  return best;
}

void ImageSelection::choose_for_gpu(Run unit) {
  const std::optional<Code> serving = serving_code(unit);
  const bool is_served = serving || is_served_by_link_result(unit);
  if (!is_served && !options_->skips_unserved_units) return;
  const bool takes_ptx = is_served && !options_->needs_ptx;
  for (std::size_t i = unit.begin; i < unit.end; ++i) {
    const std::optional<Code> code = stated_code(packed_[i]);
    const bool is_needed = !code || code == serving || (takes_ptx && code->kind == ImageKind::ptx);
    if (fates_[i] == Fate::due && !is_needed) fates_[i] = Fate::skipped;
  }
}

// Its PTX, or else one cubin, shows whether the link has taken its kernels.
void ImageSelection::choose_one_of_link_input(Run unit) {
  const std::set<Arch>& linked = linked_targets_.at(packed_[unit.begin].unit.zip_member);
  auto due_count = std::ranges::count(unit.in(std::span(fates_)), Fate::due);
  for (std::size_t i = unit.begin; i < unit.end && due_count > 1; ++i) {
    if (!is_due(i) || packed_[i].kind != ImageKind::cubin || !linked.contains(packed_[i].target)) continue;
    fates_[i] = Fate::skipped;
    --due_count;
  }
}

void ImageSelection::start_second_round(std::span<const std::vector<Image>> images) {
  std::ranges::replace(fates_, Fate::due, Fate::read);
  if (std::ranges::count(fates_, Fate::skipped) == 0) return;
  // nvcc's link adds an empty cubin for its default GPU, which serves nobody.
  if (is_for_gpu_ && !has_kernel(images, {0, packed_.size()}, [](std::string_view /*symbol*/) { return true; })) {
    std::ranges::replace(fates_, Fate::skipped, Fate::due);
    return;
  }
  if (!is_for_gpu_) add_unlinked_cubins(images);
  if (is_for_gpu_ && options_->needs_ptx) add_needed_ptx(images);
}

void ImageSelection::add_needed_ptx(std::span<const std::vector<Image>> images) {
  std::set<std::uint32_t> units;
  std::set<std::string_view> programs;  // A link's result has no PTX, but its inputs have.
  for (const Run unit : units_) {
    if (!has_kernel(images, unit, std::cref(options_->needs_ptx))) continue;
    const Unit& own = packed_[unit.begin].unit;
    units.insert(own.number);
    if (may_be_link_result(own)) programs.insert(own.zip_member);
  }
  for (std::size_t i = 0; i < packed_.size(); ++i) {
    const Unit& unit = packed_[i].unit;
    const bool is_needed = units.contains(unit.number) || (is_link_input(unit) && programs.contains(unit.zip_member));
    if (is_needed && fates_[i] == Fate::skipped && packed_[i].kind == ImageKind::ptx) fates_[i] = Fate::due;
  }
}

void ImageSelection::add_unlinked_cubins(std::span<const std::vector<Image>> images) {
  std::map<std::pair<std::string_view, std::string_view>, std::set<Arch>> linked;
  for (std::size_t i = 0; i < packed_.size(); ++i) {
    if (packed_[i].kind != ImageKind::cubin || !may_be_link_result(packed_[i].unit)) continue;
    for (const Image& image : images[i]) {
      for (const Entry& entry : image.entries)
        linked[{packed_[i].unit.zip_member, entry.symbol}].insert(packed_[i].target);
    }
  }
  for (const Run unit : units_) {
    for (std::size_t i = unit.begin; i < unit.end; ++i) {
      const auto is_unlinked = [&](std::string_view symbol) {
        const auto found = linked.find({packed_[i].unit.zip_member, symbol});
        return found == linked.end() || !found->second.contains(packed_[i].target);
      };
      if (fates_[i] == Fate::skipped && has_kernel(images, unit, is_unlinked)) fates_[i] = Fate::due;
    }
  }
}

std::vector<SkippedImage> ImageSelection::skipped() const {
  std::vector<SkippedImage> images;
  for (std::size_t i = 0; i < packed_.size(); ++i) {
    const PackedImage& image = packed_[i];
    if (fates_[i] == Fate::skipped && image.kind)
      images.push_back({*image.kind, image.target, image.unit, image.storage.size});
  }
  return images;
}

Arch ImageSelection::only_gpu() const {
  return is_for_gpu_ && std::ranges::count(fates_, Fate::skipped) != 0 ? options_->gpu : Arch{};
}

}  // namespace ptxsig
