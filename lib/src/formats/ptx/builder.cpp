#include "formats/ptx/builder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <limits>
#include <utility>

#include "formats/arch.hpp"
#include "formats/debug_info.hpp"
#include "formats/param_lists.hpp"
#include "formats/ptx/param_names.hpp"
#include "formats/ptx/scan.hpp"
#include "ptxsig/limits.hpp"
#include "support/syntax_fault.hpp"
#include "support/text.hpp"

namespace ptxsig::ptx {
namespace {

using enum PtxClass;

constexpr Version first_with_parameter_lists{1, 4};

constexpr auto param_types = std::to_array<PtxType>({
    {".u64", unsigned_int, 8}, {".u32", unsigned_int, 4}, {".b8", bits, 1},           {".f32", floating, 4},
    {".f64", floating, 8},     {".u8", unsigned_int, 1},  {".u16", unsigned_int, 2},  {".b32", bits, 4},
    {".b64", bits, 8},         {".b16", bits, 2},         {".b128", bits, 16},        {".s8", signed_int, 1},
    {".s16", signed_int, 2},   {".s32", signed_int, 4},   {".s64", signed_int, 8},    {".f16", floating, 2},
    {".texref", handle, 0},    {".surfref", handle, 0},   {".samplerref", handle, 0},
});

const PtxType* find_type(std::string_view name) {
  const auto* found = std::ranges::find(param_types, name, &PtxType::name);
  return found != param_types.end() ? found : nullptr;
}

std::uint64_t number_of(std::string_view match, std::uint64_t limit, std::string_view what) {
  std::string_view digits = match.ends_with('U') ? match.substr(0, match.size() - 1) : match;
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    const char letter = static_cast<char>(digits[1] | 0x20);
    base = 8;
    if (letter == 'x') base = 16;
    if (letter == 'b') base = 2;
    digits.remove_prefix(base == 8 ? 1 : 2);
  }
  std::uint64_t value = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (failure == std::errc::invalid_argument || end != digits.data() + digits.size()) {
    throw SyntaxFault{match.data(), fmt::format("{} is not a number", backquoted(match))};
  }
  if (failure != std::errc() || value > limit) {
    throw SyntaxFault{match.data(), fmt::format("{} is {}; the limit is {}", what, backquoted(match), limit), true};
  }
  return value;
}

[[noreturn]] void refuse_cut(std::string_view where) {
  throw SyntaxFault{where.data(), "the text ends early, in the middle of a declaration"};
}

Space space_of(std::string_view keyword) {
  if (keyword == ".global") return Space::global;
  if (keyword == ".const") return Space::constant;
  return keyword == ".shared" ? Space::shared : Space::local;
}

// The number of elements directly inside an initialiser's braces.
std::uint64_t count_elements(std::string_view initialiser) {
  const char* const last = initialiser.data() + initialiser.size();
  std::uint64_t commas = 0;
  std::int64_t depth = 0;
  for (const char* at = initialiser.data(); at != last;) {
    if (*at == '{') ++depth;
    if (*at == '}') --depth;
    if (*at == ',' && depth == 1) ++commas;
    const char* const comment_end = past_comment_or_string(at, last);
    at = comment_end != nullptr ? comment_end : at + 1;
  }
  return commas + 1;
}

template <class T>
void move_to_end(std::vector<T>& to, std::vector<T>& from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

}  // namespace

Builder Builder::for_piece(std::string_view text) {
  Builder builder(text);
  builder.images_.emplace_back().version = first_with_parameter_lists;
  return builder;
}

void Builder::append(Builder&& piece) {
  Image& open = images_.back();
  Image& rest = piece.images_.front();
  move_to_end(open.entries, rest.entries);
  move_to_end(open.variables, rest.variables);
  move_to_end(open.functions, rest.functions);
  move_to_end(open.declared_functions, rest.declared_functions);
  open.target = std::max(open.target, rest.target);
  if (rest.address_size != 0) open.address_size = rest.address_size;
  open.extent.end = rest.extent.end;

  const std::size_t first = images_.size() - 1;
  std::move(piece.images_.begin() + 1, piece.images_.end(), std::back_inserter(images_));
  debug_directives_.resize(images_.size());
  for (std::size_t i = 0; i < piece.debug_directives_.size(); ++i)
    move_to_end(debug_directives_[first + i], piece.debug_directives_[i]);
  debug_targets_.merge(piece.debug_targets_);
  shared_in_bodies_.merge(piece.shared_in_bodies_);
}

// A listing has the builds of one unit in a row, so the next unit starts where a target comes up again.
void Builder::number_units() {
  std::vector<Arch> targets;
  std::uint32_t unit = 0;
  for (Image& image : images_) {
    if (std::ranges::count(targets, image.target) != 0) {
      targets.clear();
      ++unit;
    }
    targets.push_back(image.target);
    image.unit.number = unit;
  }
}

void Builder::attach_debug_sources() {
  for (std::size_t i = 0; i < debug_directives_.size(); ++i) {
    const auto has_types = [&](Extent part) { return contains(part.in(text_), ".debug_info"); };
    if (std::ranges::any_of(debug_directives_[i], has_types))
      images_[i].debug = std::make_shared<const DebugSource>(std::move(debug_directives_[i]));
  }
}

std::vector<Image> Builder::finish() && {
  end_image(text_.size());
  number_units();
  attach_debug_sources();
  for (Image& image : images_) {
    const bool is_debug_target =
        debug_targets_.lower_bound(image.extent.begin) != debug_targets_.lower_bound(image.extent.end);
    add_static_shared(image, text_, shared_in_bodies_, is_debug_target);
  }
  return std::move(images_);
}

bool Builder::declares_params_in_body() const {
  const Image& current = images_.back();
  if (current.version) return current.version < first_with_parameter_lists;
  return current.target && current.target.number < 20;
}

std::uint64_t Builder::position_of(std::string_view match) const noexcept {
  return static_cast<std::uint64_t>(match.data() - text_.data());
}

Extent Builder::extent_of(std::string_view match) const noexcept {
  return {position_of(match), position_of(match) + match.size()};
}

// A fragment with no .version is a module too.
Image& Builder::image(std::string_view match) {
  if (images_.empty()) {
    const std::size_t line_start = text_.rfind('\n', position_of(match)) + 1;
    images_.emplace_back().extent.begin = line_start;
  }
  return images_.back();
}

void Builder::end_image(std::uint64_t position) {
  if (!images_.empty() && images_.back().extent.end == 0) images_.back().extent.end = position;
}

void Builder::set_symbol(std::string_view match) {
  if (match.size() > limits::symbol_length) {
    throw SyntaxFault{match.data(),
                      fmt::format("the name has {} characters; the limit is {}", match.size(), limits::symbol_length),
                      true};
  }
  image(match);
  symbol_ = match;
}

void Builder::version_number(std::string_view match) {
  const std::size_t dot = match.find('.');
  next_version_ = {static_cast<std::uint16_t>(number_of(match.substr(0, dot), 999, "the version")),
                   static_cast<std::uint16_t>(number_of(match.substr(dot + 1), 999, "the version"))};
}

void Builder::version(std::string_view match) {
  end_image(position_of(match));
  Image& next = images_.emplace_back();
  next.version = next_version_;
  next.extent.begin = position_of(match);
}

void Builder::target_word(std::string_view match) {
  if (match == "debug") debug_targets_.insert(position_of(match));
  const bool names_gpu = match.starts_with("sm_") || match.starts_with("compute_");
  if (!names_gpu) return;
  const auto arch = try_parse_arch(match);
  if (!arch) throw SyntaxFault{match.data(), fmt::format("{} is not a known form of target", backquoted(match))};
  image(match).target = std::max(image(match).target, *arch);
}

void Builder::address_bits(std::string_view match) { image(match).address_size = match == "32" ? 32 : 64; }

void Builder::linkage(std::string_view match) {
  if (match == ".visible") linkage_ = std::max(linkage_, Linkage::visible);
  if (match == ".weak") linkage_ = Linkage::weak;
  if (match == ".common") linkage_ = Linkage::common;
  if (match == ".extern") linkage_ = Linkage::external;
}

void Builder::unknown_directive(std::string_view match) {
  if (linkage_ != Linkage::internal && extent_of(match).end == text_.size()) refuse_cut(match);
  if (images_.empty() || (!contains(match, ".section") && !contains(match, ".file"))) return;
  debug_directives_.resize(images_.size());
  debug_directives_.back().push_back(extent_of(match));
}

void Builder::between_modules(std::string_view match) { end_image(position_of(match)); }

void Builder::statement(std::string_view match) {
  // A file that was cut inside ".visible .entry" would otherwise end in a harmless unknown directive.
  if (extent_of(match).end == text_.size()) {
    const std::string_view last_word = match.substr(std::min(match.rfind('.'), match.size()));
    const auto is_cut = [&](std::string_view word) { return last_word.size() > 1 && word.starts_with(last_word); };
    if (is_cut(".entry") || is_cut(".visible") || is_cut(".weak")) refuse_cut(last_word);
  }
  is_closed_ = match.starts_with('.') && (match.ends_with('}') || match.ends_with(';'));
  linkage_ = Linkage::internal;
  typed_ = {};
}

void Builder::own_statement(std::string_view match) {
  own_end_ = extent_of(match).end;
  linkage_ = Linkage::internal;
  typed_ = {};
}

void Builder::alignment(std::string_view match) {
  const std::uint64_t align = number_of(match, limits::parameter_bytes, "the alignment");
  if (!std::has_single_bit(align)) throw SyntaxFault{match.data(), "an alignment must be a power of two"};
  typed_.align = std::max(typed_.align, static_cast<std::uint32_t>(align));
}

void Builder::lanes(std::string_view match) { typed_.lanes = match == ".v2" ? 2 : 4; }

void Builder::element_type(std::string_view match) {
  const PtxType* type = find_type(match);
  if (type == nullptr)
    throw SyntaxFault{match.data(), fmt::format("{} is not a type for a parameter", backquoted(match))};
  typed_.type = *type;
}

void Builder::pointer(std::string_view /*match*/) { typed_.points_to = std::max(typed_.points_to, Space::generic); }

void Builder::pointee_space(std::string_view match) { typed_.points_to = space_of(match); }

void Builder::hidden(std::string_view /*match*/) { typed_.hidden = true; }

void Builder::param_name(std::string_view match) {
  param_names_.push_back(match);
  const std::optional<std::uint32_t> number = param_number(match, symbol_);
  names_count_up_ = names_count_up_ && number == params_.size();
  if (number) return;
  typed_.name = without_old_prefix(match, symbol_);
  keeps_signs_ = keeps_signs_ || typed_.name.size() != match.size();
}

void Builder::param_length(std::string_view match) {
  typed_.array_length = static_cast<std::uint32_t>(number_of(match, limits::parameter_bytes, "the array's length"));
  if (typed_.array_length == 0) throw SyntaxFault{match.data(), "a parameter cannot be an array of length 0"};
}

void Builder::param(std::string_view match) {
  const std::uint32_t element = std::uint32_t{typed_.type.size} * typed_.lanes;
  typed_.size = element * std::max(typed_.array_length, 1U);
  typed_.align = element == 0 ? 1 : std::max(typed_.align, element);
  typed_.distance = position_of(match) - position_of(symbol_);
  param_bytes_ += std::uint64_t{typed_.size} + typed_.align - 1;
  if (param_bytes_ > limits::parameter_bytes || params_.size() == limits::parameter_count) {
    throw SyntaxFault{match.data(),
                      fmt::format("the kernel is past the limit of {} parameters or {} bytes of them",
                                  limits::parameter_count, limits::parameter_bytes),
                      true};
  }
  params_.push_back(typed_);
  static const DeclaredParam blank;  // Copying it takes a third of the time of making one.
  typed_ = blank;
}

void Builder::entry_name(std::string_view match) {
  set_symbol(match);
  params_.clear();
  param_names_.clear();
  param_bytes_ = 0;
  names_count_up_ = true;
  keeps_signs_ = false;
  bounds_ = {};
}

void Builder::tuning_name(std::string_view match) {
  tuning_name_ = match;
  tuning_operands_.clear();
}

void Builder::tuning_operand(std::string_view match) { tuning_operands_.push_back(match); }

void Builder::tuning(std::string_view match) {
  const auto extent = [&](std::size_t most) {
    if (tuning_operands_.empty() || tuning_operands_.size() > most) {
      throw SyntaxFault{match.data(),
                        fmt::format("{} takes {}", tuning_name_, most == 1 ? "one number" : "one to three numbers")};
    }
    std::array<std::uint32_t, 3> sizes{1, 1, 1};
    std::ranges::transform(tuning_operands_, sizes.begin(), [&](std::string_view operand) {
      return static_cast<std::uint32_t>(number_of(operand, std::numeric_limits<std::uint32_t>::max(), tuning_name_));
    });
    return Dim3(sizes[0], sizes[1], sizes[2]);
  };
  if (tuning_name_ == ".maxntid") bounds_.max_threads = extent(3);
  if (tuning_name_ == ".reqntid") bounds_.required_threads = extent(3);
  if (tuning_name_ == ".reqnctapercluster") bounds_.cluster = extent(3);
  if (tuning_name_ == ".maxclusterrank") bounds_.max_cluster_blocks = extent(1).x;
  if (tuning_name_ == ".minnctapersm") bounds_.min_blocks = extent(1).x;
  if (tuning_name_ == ".maxnreg") bounds_.max_registers = extent(1).x;
  if (tuning_name_ == ".explicitcluster") bounds_.explicit_cluster = true;
  if (tuning_name_ == ".blocksareclusters") bounds_.blocks_are_clusters = true;
}

void Builder::refuse_duplicate_names() {
  if (names_count_up_) return;
  std::ranges::stable_sort(param_names_);
  const auto twice = std::ranges::adjacent_find(param_names_);
  if (twice == param_names_.end()) return;
  throw SyntaxFault{twice[1].data(), fmt::format("the parameter {} is declared twice", backquoted(*twice))};
}

// Now, while the body is in the processor's cache.
void Builder::note_shared_variables(std::string_view body) {
  std::vector<Variable> variables = shared_variables_in(body);
  if (!variables.empty()) shared_in_bodies_.emplace(position_of(body), std::move(variables));
}

void Builder::entry_body(std::string_view match) {
  note_shared_variables(match);
  refuse_duplicate_names();
  image(match).entries.push_back({
      .symbol = std::string(symbol_),
      .params = shared_list_of(params_),
      .bounds = bounds_,
      .position = position_of(symbol_),
      .body = extent_of(match),
      .linkage = linkage_,
      .keeps_signs = keeps_signs_,
  });
}

// It counts as a declaration until a body follows.
void Builder::func_name(std::string_view match) {
  set_symbol(match);
  image(match).declared_functions.push_back({extent_of(match), {}, linkage_});
}

void Builder::func_body(std::string_view match) {
  note_shared_variables(match);
  image(match).declared_functions.pop_back();
  image(match).functions.push_back({extent_of(symbol_), extent_of(match), linkage_});
}

void Builder::space_keyword(std::string_view match) {
  variable_ = {};
  variable_.space = space_of(match);
  variable_.linkage = linkage_;
}

void Builder::attribute(std::string_view match) {
  variable_.managed = variable_.managed || contains(match, ".managed");
}

void Builder::variable_type(std::string_view match) {
  if (const PtxType* type = find_type(match)) typed_.type = *type;
  if (match == ".f16x2") typed_.type.size = 4;
}

void Builder::variable_name(std::string_view match) {
  set_symbol(match);
  const std::uint32_t element = std::uint32_t{typed_.type.size} * typed_.lanes;
  variable_.symbol = match;
  variable_.position = position_of(match);
  variable_.size = element;
  variable_.type = typed_.type;
  variable_.align = std::max(typed_.align, element);
  length_is_open_ = false;
}

void Builder::scale_variable(std::uint64_t factor, std::string_view match) {
  if (__builtin_mul_overflow(variable_.size, factor, &variable_.size) || variable_.size > limits::variable_bytes) {
    throw SyntaxFault{match.data(), fmt::format("the variable is past the limit of {} bytes", limits::variable_bytes),
                      true};
  }
}

void Builder::dimension_length(std::string_view match) {
  scale_variable(number_of(match, limits::variable_bytes, "the array's length"), match);
}

void Builder::open_dimension(std::string_view /*match*/) { length_is_open_ = true; }

void Builder::initialiser(std::string_view match) {
  if (length_is_open_) scale_variable(count_elements(match), match);
  length_is_open_ = false;
}

void Builder::declarator(std::string_view match) {
  if (length_is_open_) variable_.size = 0;
  image(match).variables.push_back(variable_);
}

}  // namespace ptxsig::ptx
