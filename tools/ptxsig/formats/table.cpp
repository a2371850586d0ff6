#include "formats/table.hpp"

#include <charconv>

#include "ptxsig/text.hpp"

namespace ptxsig::command {

Table::Table(std::initializer_list<std::string_view> headings) {
  for (const std::string_view heading : headings) {
    const bool is_right_aligned = heading.starts_with('>');
    columns_.push_back({heading.size() - (is_right_aligned ? 1 : 0), is_right_aligned});
  }
  for (const std::string_view heading : headings) literal(heading.substr(heading.starts_with('>') ? 1 : 0));
  clear();
}

void Table::clear() {
  bounds_.resize(columns_.size() + 1);
  for (Column& column : columns_) column.widest_cell = 0;
}

Table& Table::operator<<(std::string_view cell) { return is_plain(cell) ? literal(cell) : literal(printable(cell)); }

Table& Table::operator<<(std::uint64_t number) {
  constexpr std::size_t most_digits = 20;
  char* const out = room(most_digits);
  return end_cell(static_cast<std::size_t>(std::to_chars(out, out + most_digits, number).ptr - out));
}

// All of a row but its last cell.
void Table::append_padded_cells(std::string& text, std::size_t first, std::size_t width) const {
  text.append(width, ' ');
  char* out = text.data() + text.size() - width;
  for (std::size_t i = 0; i + 1 < columns_.size(); ++i) {
    const Column& column = columns_[i];
    if (column.widest_cell == 0) continue;
    const std::string_view own = cell(first + i);
    std::ranges::copy(own, out + (column.is_right_aligned ? column.width() - own.size() : 2));
    out += column.width();
  }
}

void Table::append_to(std::string& text, std::size_t width, bool colour) const {
  constexpr std::size_t least_for_last = 32;
  std::size_t padded = 0;
  for (std::size_t i = 0; i + 1 < columns_.size(); ++i) padded += columns_[i].width();
  const std::size_t room = width != 0 ? std::max(width - std::min(width, padded + 2), least_for_last) : SIZE_MAX;

  for (std::size_t first = 0; first + columns_.size() < bounds_.size(); first += columns_.size()) {
    const bool is_heading = first == 0;
    if (colour && is_heading) start_style(text, Style::dim);
    const std::size_t start = text.size();
    append_padded_cells(text, first, padded);
    const std::string_view last = columns_.back().widest_cell != 0 ? cell(first + columns_.size() - 1) : "";
    if (!last.empty()) text += "  ";
    if (colour && !last.empty() && !is_heading) start_style(text, Style::type);
    text += last.size() <= room ? last : std::string_view(elided(last, room));
    while (text.size() > start && text.back() == ' ') text.pop_back();
    if (colour && (!last.empty() || is_heading)) end_style(text);
    text += '\n';
  }
}

}  // namespace ptxsig::command
