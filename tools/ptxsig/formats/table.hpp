#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ptxsig::command {

// Aligned columns under a heading. The last is not padded, so long text belongs there.
class Table {
 public:
  // A heading that starts with '>' aligns its column to the right. A column with no text at all is left out.
  explicit Table(std::initializer_list<std::string_view> headings);

  // Cells fill rows from left to right.
  Table& operator<<(std::string_view cell);

  // Shortens the last column to fit `width`, unless that is 0.
  void append_to(std::string& text, std::size_t width) const;

 private:
  struct Column {
    std::size_t width;
    bool is_right_aligned;
    bool is_used = false;
  };

  std::vector<Column> columns_;
  std::string cells_;
  std::vector<std::size_t> ends_;
};

}  // namespace ptxsig::command
