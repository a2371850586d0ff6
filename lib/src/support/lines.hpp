#pragma once

#include <mutex>
#include <vector>

#include "ptxsig/bytes.hpp"
#include "ptxsig/error.hpp"
#include "support/syntax_fault.hpp"

namespace ptxsig {

// Turns byte offsets into lines and columns. It reads the text only when first asked.
class LineIndex {
 public:
  explicit LineIndex(Bytes text) : text_(std::move(text)) {}

  [[nodiscard]] Location locate(std::string file, std::uint64_t position) const;

 private:
  struct Checkpoint {
    std::uint32_t line;
    std::uint64_t line_start;
  };

  [[nodiscard]] Checkpoint advanced(Checkpoint from, std::uint64_t begin, std::uint64_t end) const;

  Bytes text_;
  mutable std::mutex mutex_;
  mutable std::vector<Checkpoint> checkpoints_{{1, 0}};
};

// An error that shows the offending line, with a caret under the fault.
Error error_at(std::string file, std::string_view text, const SyntaxFault& fault);

// The offset of each line, the first included.
std::vector<std::size_t> line_starts_in(std::string_view text);

std::string_view without_byte_order_mark(std::string_view bytes) noexcept;

// The text without a UTF-8 byte-order mark. UTF-16 and empty files are refused by name.
std::string_view utf8_text(std::string_view bytes, const std::string& file);

}  // namespace ptxsig
