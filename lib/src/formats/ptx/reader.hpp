#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/ptx/builder.hpp"

namespace ptxsig::ptx {

// Reads PTX in pieces: a large file's on all cores, and a stream's as they arrive. A piece ends before a line with
// `.entry`. That is only a guess at where a statement starts, so a piece counts only if it parses to its very end.
class Reader {
 public:
  static constexpr std::size_t usual_piece_size = std::size_t{1} << 20;

  explicit Reader(std::string name, std::size_t piece_size = usual_piece_size)
      : name_(std::move(name)), piece_size_(piece_size) {}

  // `bytes` are all that have arrived so far. They may move between calls.
  void advance(std::string_view bytes);

  // The end of the last whole kernel that has arrived.
  [[nodiscard]] std::size_t progress() const noexcept { return read_; }

  // One image for each module in the text; never none. The caller fills in where they came from.
  std::vector<Image> finish(std::string_view bytes) &&;

 private:
  [[nodiscard]] std::optional<Builder> try_piece(std::string_view bytes, Extent piece) const;
  bool take(std::optional<Builder> piece, std::size_t end);
  void read_on_all_cores(std::string_view bytes);

  std::string name_;
  std::size_t piece_size_;
  std::optional<Builder> builder_;
  std::size_t read_ = 0;      // The end of what `builder_` has.
  std::size_t searched_ = 0;  // In a stream, no piece is tried that ends before this.
};

inline std::vector<Image> parse(std::string_view bytes, const std::string& name) { return Reader(name).finish(bytes); }

}  // namespace ptxsig::ptx
