#include "formats/ptx/reader.hpp"

#include "formats/ptx/parse.hpp"
#include "formats/ptx/skipper.hpp"
#include "ptxsig/limits.hpp"
#include "ptxsig/parallel.hpp"
#include "support/lines.hpp"
#include "support/text.hpp"

namespace ptxsig::ptx {
namespace {

// The start of the first line with `.entry` that starts in `range`.
std::optional<std::size_t> piece_end_in(std::string_view bytes, Extent range) {
  const std::string_view text = range.in(bytes);
  const std::size_t first_line = text.find('\n');
  if (first_line == std::string_view::npos) return std::nullopt;
  const char* const last = text.data() + text.size();
  const char* const entry = find_text(text.data() + first_line, last, ".entry");
  if (entry == last) return std::nullopt;
  return bytes.rfind('\n', static_cast<std::size_t>(entry - bytes.data())) + 1;
}

}  // namespace

std::optional<Builder> Reader::try_piece(std::string_view bytes, Extent piece) const try {
  const std::string_view text = piece.in(bytes);
  Builder builder = piece.begin == 0 ? Builder(bytes) : Builder::for_piece(bytes);
  if (piece.begin == 0) {
    parse_file(without_byte_order_mark(text), builder);
  } else {
    parse_statements(text, builder);
  }
  const bool is_whole = piece.end == bytes.size() || builder.is_between_statements();
  return is_whole ? std::optional(std::move(builder)) : std::nullopt;
} catch (const SyntaxFault&) {
  return std::nullopt;
}

bool Reader::take(std::optional<Builder> piece, std::size_t end) {
  if (!piece || (builder_ && builder_->declares_params_in_body())) return false;
  if (builder_) {
    builder_->append(std::move(*piece));
  } else {
    builder_ = std::move(piece);
  }
  read_ = end;
  return true;
}

void Reader::advance(std::string_view bytes) {
  if (bytes.size() - read_ > limits::stream_bytes) {
    static_cast<void>(utf8_text(bytes, name_));  // Throws a better message for UTF-16.
    throw Error(
        ErrorCode::limit,
        fmt::format("the stream has no sound kernel within the limit of {} bytes; pass a file", limits::stream_bytes),
        {name_});
  }
  if (bytes.size() <= searched_) return;
  // A line with `.entry` is usually near the end, so look there first.
  const std::size_t near_end = bytes.size() - std::min(bytes.size() - searched_, piece_size_ / 8);
  std::optional<std::size_t> end = piece_end_in(bytes, {near_end, bytes.size()});
  if (!end) end = piece_end_in(bytes, {searched_, bytes.size()});
  searched_ = bytes.size();
  if (!end) return;
  // Doubling keeps the work linear where the guesses go on being wrong.
  if (!take(try_piece(bytes, {read_, *end}), *end)) searched_ += bytes.size() - read_;
}

void Reader::read_on_all_cores(std::string_view bytes) {
  std::vector<Extent> pieces{{read_, bytes.size()}};
  for (std::size_t at = read_ + piece_size_; bytes.size() > at + piece_size_; at += piece_size_) {
    if (const std::optional<std::size_t> end = piece_end_in(bytes, {at, at + piece_size_})) {
      pieces.back().end = *end;
      pieces.push_back({*end, bytes.size()});
    }
  }
  if (pieces.size() == 1) return;
  std::vector<std::optional<Builder>> built(pieces.size());
  parallel_for(pieces.size(), [&](std::size_t i, std::size_t /*worker*/) { built[i] = try_piece(bytes, pieces[i]); });
  std::size_t entries = 0;
  for (const std::optional<Builder>& piece : built) entries += piece ? piece->entry_count() : 0;
  for (std::size_t i = 0; i < pieces.size() && take(std::move(built[i]), pieces[i].end); ++i) {
    if (i == 0 && builder_) builder_->reserve_entries(entries);
  }
}

std::vector<Image> Reader::finish(std::string_view bytes) && {
  const std::string_view text = utf8_text(bytes, name_);
  if (worker_count() > 1) read_on_all_cores(bytes);
  std::vector<Image> images;
  try {
    // The rest is read as one, which also finds the first error.
    if (builder_) {
      builder_->set_text(bytes);
      parse_statements(bytes.substr(read_), *builder_);
    } else {
      parse_file(text, builder_.emplace(bytes));
    }
    images = std::move(*builder_).finish();
  } catch (const SyntaxFault& fault) {
    throw error_at(name_, text, fault);
  }
  if (!images.empty()) return images;
  const bool is_source = contains(text, "__global__");
  throw Error(ErrorCode::syntax,
              is_source ? "this is CUDA source, not PTX; a file whose name ends in .cu is compiled first"
                        : "no CUDA code: this is not PTX, a cubin, a fatbin, an object, a program or an archive",
              {name_});
}

}  // namespace ptxsig::ptx
