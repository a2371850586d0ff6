#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "terminal.hpp"

namespace ptxsig::command {

// Aligned columns under a heading. The last is not padded, so long text belongs there.
class Table {
 public:
  // A heading that starts with '>' aligns its column to the right. A column with no text at all is left out.
  explicit Table(std::initializer_list<std::string_view> headings);

  // Cells fill rows from left to right.
  Table& operator<<(std::string_view cell);
  Table& operator<<(std::uint64_t number);

  Table& number_or(std::optional<std::uint32_t> number, std::string_view unknown) {
    return number ? *this << *number : literal(unknown);
  }

  // A cell of the program's own text, which needs no escaping.
  Table& literal(std::string_view cell) {
    std::copy(cell.begin(), cell.end(), room(cell.size()));
    return end_cell(cell.size());
  }

  // Takes out the rows and keeps their memory.
  void clear();

  // Shortens the last column to fit `width`, unless that is 0.
  void append_to(std::string& text, std::size_t width, bool colour = has_colour()) const;

 private:
  struct Column {
    std::size_t heading_width;
    bool is_right_aligned;
    std::size_t widest_cell = 0;

    // With the gap before it.
    [[nodiscard]] std::size_t width() const { return widest_cell != 0 ? 2 + std::max(heading_width, widest_cell) : 0; }
  };

  char* room(std::size_t size) {
    if (cells_.size() - bounds_.back() < size) cells_.resize(2 * (bounds_.back() + size));
    return cells_.data() + bounds_.back();
  }

  Table& end_cell(std::size_t size) {
    columns_[next_column_].widest_cell = std::max(columns_[next_column_].widest_cell, size);
    if (++next_column_ == columns_.size()) next_column_ = 0;
    bounds_.push_back(bounds_.back() + size);
    return *this;
  }

  [[nodiscard]] std::string_view cell(std::size_t index) const {
    return {cells_.data() + bounds_[index], bounds_[index + 1] - bounds_[index]};
  }

  void append_padded_cells(std::string& text, std::size_t first, std::size_t width) const;

  std::vector<Column> columns_;
  std::size_t next_column_ = 0;
  std::string cells_;
  std::vector<std::size_t> bounds_{0};  // Where each cell starts, and the last one ends.
};

}  // namespace ptxsig::command
