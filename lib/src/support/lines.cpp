#include "support/lines.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace ptxsig {

LineIndex::Checkpoint LineIndex::advanced(Checkpoint from, std::uint64_t begin, std::uint64_t end) const {
  const std::string_view part = text_.view.substr(begin, end - begin);
  const auto breaks = static_cast<std::uint32_t>(std::ranges::count(part, '\n'));
  return breaks == 0 ? from : Checkpoint{from.line + breaks, begin + part.rfind('\n') + 1};
}

Location LineIndex::locate(std::string file, std::uint64_t position) const {
  constexpr std::uint64_t stride = 2048;
  position = std::min<std::uint64_t>(position, text_.view.size());
  const std::uint64_t nearest = position / stride;

  const std::scoped_lock lock(mutex_);
  for (std::uint64_t next = checkpoints_.size(); next <= nearest; ++next) {
    checkpoints_.push_back(advanced(checkpoints_.back(), (next - 1) * stride, next * stride));
  }
  const Checkpoint here = advanced(checkpoints_[nearest], nearest * stride, position);
  return {std::move(file), here.line, static_cast<std::uint32_t>(position - here.line_start + 1)};
}

Error error_at(std::string file, std::string_view text, const SyntaxFault& fault) {
  constexpr std::size_t context = 70;
  const auto position = static_cast<std::size_t>(fault.where - text.data());
  Location location = LineIndex({text, nullptr}).locate(std::move(file), position);

  const std::size_t shown_before = std::min<std::size_t>(location.column - 1, context);
  std::string_view after = text.substr(position, context);
  after = after.substr(0, after.find_first_of("\r\n"));
  const auto shown = [](std::string_view part) { return printable(replaced(part, "\t", " ")); };
  const std::string before = shown(text.substr(position - shown_before, shown_before));
  // The bar keeps a user's line from starting one of ours, where CI systems look for commands.
  return {fault.past_limit ? ErrorCode::limit : ErrorCode::syntax,
          fmt::format("{}\n  | {}{}\n  | {:{}}^", fault.cause, before, shown(after), "", before.size()),
          std::move(location)};
}

std::vector<std::size_t> line_starts_in(std::string_view text) {
  std::vector<std::size_t> starts{0};
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos;) starts.push_back(++at);
  return starts;
}

std::string_view without_byte_order_mark(std::string_view bytes) noexcept {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return bytes.substr(bytes.starts_with(mark) ? mark.size() : 0);
}

std::string_view utf8_text(std::string_view bytes, const std::string& file) {
  using namespace std::string_view_literals;
  const bool alternates_with_nul = bytes.size() >= 8 && ((bytes[1] | bytes[3] | bytes[5] | bytes[7]) == 0) !=
                                                            ((bytes[0] | bytes[2] | bytes[4] | bytes[6]) == 0);
  if (bytes.starts_with("\xff\xfe"sv) || bytes.starts_with("\xfe\xff"sv) || alternates_with_nul) {
    throw Error(ErrorCode::syntax, "the file is UTF-16 text; save it as ASCII or UTF-8", {file});
  }
  bytes = without_byte_order_mark(bytes);
  if (trimmed(bytes).empty()) throw Error(ErrorCode::syntax, "the file is empty", {file});
  return bytes;
}

}  // namespace ptxsig
