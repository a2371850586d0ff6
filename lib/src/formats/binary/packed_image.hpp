#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/image.hpp"

namespace ptxsig::binary {

// An image inside a container, not yet unpacked.
struct PackedImage {
  std::optional<ImageKind> kind{};  // Empty where it cannot be read.
  std::string unread_reason{};
  Arch target{};
  Unit unit{};
  std::string member{};
  Storage storage{};
  std::string_view payload{};
  std::uint64_t unpacked_size = 0;      // Of the payload, where that is compressed.
  std::optional<Extent> part{};         // Of what it unpacks to, where images share it.
  std::shared_ptr<const void> owner{};  // Of the payload, where that is not the file itself.
  bool is_whole_file = false;
};

// `like`, with the number that follows those of the images.
inline Unit next_unit(const std::vector<PackedImage>& images, Unit like) {
  like.number = images.empty() ? 0 : images.back().unit.number + 1;
  return like;
}

inline bool share_a_payload(const PackedImage& a, const PackedImage& b) {
  return a.part && a.payload.data() == b.payload.data();
}

// Appends an image, and names it by its place.
inline void add_numbered(PackedImage image, const Unit& unit, std::vector<PackedImage>& images) {
  image.unit = unit;
  image.member = unit.name + (unit.name.empty() ? "image " : ", image ") + std::to_string(images.size() + 1);
  images.push_back(std::move(image));
}

}  // namespace ptxsig::binary
