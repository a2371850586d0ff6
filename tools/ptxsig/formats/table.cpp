#include "formats/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ptxsig/text.hpp"
#include "terminal.hpp"

namespace ptxsig::command {

Table::Table(std::initializer_list<std::string_view> headings) {
  for (std::string_view heading : headings) {
    const bool is_right_aligned = heading.starts_with('>');
    heading.remove_prefix(is_right_aligned ? 1 : 0);
    columns_.push_back({heading.size(), is_right_aligned});
    ends_.push_back(cells_.append(heading).size());
  }
}

Table& Table::operator<<(std::string_view cell) {
  Column& column = columns_[ends_.size() % columns_.size()];
  is_plain(cell) ? cells_.append(cell) : cells_.append(printable(cell));
  column.width = std::max(column.width, cells_.size() - ends_.back());
  column.is_used = column.is_used || !cell.empty();
  ends_.push_back(cells_.size());
  return *this;
}

void Table::append_to(std::string& text, std::size_t width) const {
  constexpr std::size_t least_for_last = 32;
  std::string row;
  for (std::size_t i = 0, start = 0; i < ends_.size(); start = ends_[i++]) {
    const std::string_view cell = std::string_view(cells_).substr(start, ends_[i] - start);
    const Column& column = columns_[i % columns_.size()];
    const bool is_heading = i < columns_.size();
    if (&column != &columns_.back()) {
      if (!column.is_used) continue;
      const std::size_t padding = column.width - cell.size();
      row.append(2 + (column.is_right_aligned ? padding : 0), ' ')
          .append(cell)
          .append(column.is_right_aligned ? 0 : padding, ' ');
      continue;
    }
    if (column.is_used && !cell.empty()) {
      const std::size_t room = std::max(width - std::min(width, row.size() + 2), least_for_last);
      const std::string shown = width == 0 ? std::string(cell) : elided(cell, room);
      row.append("  ").append(is_heading ? shown : styled(shown, Style::type));
    }
    row.erase(row.find_last_not_of(' ') + 1);
    (is_heading ? text.append(styled(row, Style::dim)) : text.append(row)).push_back('\n');
    row.clear();
  }
}

}  // namespace ptxsig::command
