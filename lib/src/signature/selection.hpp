#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "formats/arch.hpp"
#include "formats/binary/packed_image.hpp"
#include "ptxsig/module.hpp"

namespace ptxsig {

// Which of a container's images are worth unpacking. That takes two rounds, as it depends on the kernels in the first.
class ImageSelection {
 public:
  // The places of images that follow one another.
  struct Run {
    std::size_t begin;
    std::size_t end;

    template <class Item>
    [[nodiscard]] std::span<Item> in(std::span<Item> all) const {
      return all.subspan(begin, end - begin);
    }
  };

  ImageSelection() = default;
  ImageSelection(std::span<const binary::PackedImage> packed, const LoadOptions& options);

  // Whether the image is to be unpacked in this round.
  [[nodiscard]] bool is_due(std::size_t index) const { return fates_[index] == Fate::due; }

  // `images` has what was read from each packed image.
  void start_second_round(std::span<const std::vector<Image>> images);

  [[nodiscard]] std::vector<SkippedImage> skipped() const;

  // The GPU of the options, where it left any out.
  [[nodiscard]] Arch only_gpu() const;

 private:
  enum class Fate : std::uint8_t { unwanted, skipped, due, read };

  [[nodiscard]] bool is_link_input(const Unit& unit) const;
  [[nodiscard]] bool is_served_by_link_result(Run unit) const;
  [[nodiscard]] bool can_narrow_to_gpu() const;
  [[nodiscard]] std::optional<Code> serving_code(Run unit) const;
  void choose_for_gpu(Run unit);
  void choose_one_of_link_input(Run unit);
  void add_needed_ptx(std::span<const std::vector<Image>> images);
  void add_unlinked_cubins(std::span<const std::vector<Image>> images);

  std::span<const binary::PackedImage> packed_;
  const LoadOptions* options_ = nullptr;
  std::vector<Fate> fates_;
  std::vector<Run> units_;
  std::map<std::string_view, std::set<Arch>> linked_targets_;  // Of each program, by its member of a zip file.
  bool is_for_gpu_ = false;
};

bool is_wanted(ImageKind kind, ImageFilter filter) noexcept;

}  // namespace ptxsig
