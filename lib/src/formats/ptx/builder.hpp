#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "formats/ptx/static_shared.hpp"
#include "ptxsig/image.hpp"

namespace ptxsig::ptx {

// Builds images from what the grammar matches. Each method takes the matched text and is named after its rule.
class Builder {
 public:
  explicit Builder(std::string_view text) : text_(text) {}

  // For a piece from the middle of the text, which is taken to be of PTX 1.4 or later.
  static Builder for_piece(std::string_view text);

  // The same text, which has moved or grown.
  void set_text(std::string_view text) noexcept { text_ = text; }

  // Whether what has been read would be the same, whatever followed.
  [[nodiscard]] bool is_between_statements() const noexcept { return is_closed_ && !images_.empty(); }

  [[nodiscard]] std::size_t entry_count() const noexcept { return images_.empty() ? 0 : images_.back().entries.size(); }
  void reserve_entries(std::size_t count) { images_.back().entries.reserve(count); }

  // Takes over what was built from the piece that follows.
  void append(Builder&& piece);

  [[nodiscard]] std::vector<Image> finish() &&;
  [[nodiscard]] std::string_view symbol() const noexcept { return symbol_; }
  [[nodiscard]] bool declares_params_in_body() const;

  [[nodiscard]] std::size_t end_of_own_statements() const noexcept { return own_end_; }

  void version(std::string_view match);
  void version_number(std::string_view match);
  void target_word(std::string_view match);
  void address_bits(std::string_view match);
  void linkage(std::string_view match);
  void unknown_directive(std::string_view match);
  void between_modules(std::string_view match);
  void statement(std::string_view match);
  void own_statement(std::string_view match);

  void alignment(std::string_view match);
  void lanes(std::string_view match);
  void element_type(std::string_view match);
  void pointer(std::string_view match);
  void pointee_space(std::string_view match);
  void hidden(std::string_view match);
  void param_name(std::string_view match);
  void param_length(std::string_view match);
  void param(std::string_view match);

  void entry_name(std::string_view match);
  void tuning_name(std::string_view match);
  void tuning_operand(std::string_view match);
  void tuning(std::string_view match);
  void entry_body(std::string_view match);

  void func_name(std::string_view match);
  void func_body(std::string_view match);

  void space_keyword(std::string_view match);
  void attribute(std::string_view match);
  void variable_type(std::string_view match);
  void variable_name(std::string_view match);
  void dimension_length(std::string_view match);
  void open_dimension(std::string_view match);
  void initialiser(std::string_view match);
  void declarator(std::string_view match);

 private:
  [[nodiscard]] std::uint64_t position_of(std::string_view match) const noexcept;
  [[nodiscard]] Extent extent_of(std::string_view match) const noexcept;
  Image& image(std::string_view match);
  void set_symbol(std::string_view match);
  void scale_variable(std::uint64_t factor, std::string_view match);
  void refuse_duplicate_names();
  void note_shared_variables(std::string_view body);
  void end_image(std::uint64_t position);
  void number_units();
  void attach_debug_sources();

  std::string_view text_;
  std::vector<Image> images_;                          // The last one's extent ends at 0 while it is open.
  std::vector<std::vector<Extent>> debug_directives_;  // For each image, up to the last that has any.
  SharedInBodies shared_in_bodies_;
  std::set<std::uint64_t> debug_targets_;  // Where a `.target` says `debug`.
  bool is_closed_ = false;                 // The last statement ended in '}' or ';'.
  std::size_t own_end_ = 0;
  Version next_version_;

  Linkage linkage_ = Linkage::internal;
  std::string_view symbol_;
  DeclaredParam typed_;  // The parameter, or the variable's type, that is being read.

  std::vector<DeclaredParam> params_;
  std::vector<std::string_view> param_names_;
  std::uint64_t param_bytes_ = 0;
  bool names_count_up_ = true;
  bool keeps_signs_ = false;
  LaunchBounds bounds_;
  std::string_view tuning_name_;
  std::vector<std::string_view> tuning_operands_;

  Variable variable_;
  bool length_is_open_ = false;
};

}  // namespace ptxsig::ptx
