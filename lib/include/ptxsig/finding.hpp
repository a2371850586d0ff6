#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/export.hpp"

namespace ptxsig {

/// A place in a file. Lines and columns count from 1, and are 0 where the file has none.
struct Location {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string member{};  ///< Of an archive or a zip file. The line is then one of that member.
};

enum class Severity : std::uint8_t { error, warning, note };

enum class Rule : std::uint8_t {
  kernel_missing,
  kernel_ambiguous,
  param_count,
  param_size,
  param_align,
  param_kind,
  param_pointee,
  param_fields,
  param_order,
  param_virtual,
  param_sign,
  param_const,
  linkage,
  not_checked,
  nothing_checked,
  name_near_miss,
  caller_layout,
  block_size,
  block_registers,
  grid_size,
  cluster_shape,
  cooperative_missing,
  shared_missing,
  shared_opt_in,
  shared_size,
  pointer_invalid,
  pointer_align,
  float_bits,
  buffer_size,
  argument_unreadable,
  launch_refused,
  kernel_removed,
  kernel_added,
  kernel_moved,
  symbol_changed,
  variable_removed,
  variable_added,
  variable_size,
  variable_space,
  variable_type,
  bounds_tightened,
  cluster_changed,
  address_size_changed,
  version_raised,
  target_raised,
  arch_dropped,
  accept_unused,
  version_too_new,
  arch_unsupported,
  jit_needed,
  jetson_cubin,
  kernel_stub,
  ptx_invalid,
  param_space,
  param_form,
  address_size,
  ptx_text,
  no_kernels,
  images_disagree,
  image_unread,
  link_duplicate,
  link_undefined,
  link_size,
};

/// What a user could set to follow a piece of advice. The library's messages name no flag or keyword, so that each
/// interface can add its own.
enum class Setting : std::uint8_t {
  none,
  kernel,
  gpu,
  prototype_or_source,
  source,
  instantiate,
  compiler,
  include_folder,
  cluster,
  force,
  shared,
  cooperative,
  link,
  driver,
  cuda,
};

struct RuleInfo {
  Rule rule;
  std::string_view name;
  Severity severity;
  std::string_view commands;
  std::string_view summary;
  std::string_view reason;
  std::string_view example;
};

[[nodiscard]] PTXSIG_API std::span<const RuleInfo> rules() noexcept;
[[nodiscard]] PTXSIG_API const RuleInfo& info(Rule rule) noexcept;
[[nodiscard]] PTXSIG_API std::optional<Rule> find_rule(std::string_view name) noexcept;

/// One side of a finding: a declaration, with the part at fault marked.
struct Excerpt {
  std::string label{};  ///< Shown where there is no location.
  Location location{};
  std::string text{};
  std::size_t mark_at = 0;
  std::size_t mark_size = 0;
};

struct PTXSIG_API Finding {
  Finding(Rule broken, std::string subject, std::string text, Location where = {}, std::string advice = {},
          Setting to_set = Setting::none);

  Rule rule;
  Severity severity;
  std::string kernel;                ///< The source name of the kernel or variable; empty for a whole module.
  std::optional<std::size_t> param;  ///< Counts from 0.
  std::string message;
  Location location;
  std::vector<Excerpt> excerpts;
  std::string help;
  Setting setting;      ///< What `help` is about.
  std::string cause{};  ///< The same in findings that differ only in their kernel. May be empty.
};

using Findings = std::vector<Finding>;

[[nodiscard]] PTXSIG_API bool has_errors(const Findings& findings) noexcept;

PTXSIG_API void append(Findings& findings, Findings more);

/// Errors first, then by kernel and parameter.
PTXSIG_API void sort_findings(Findings& findings);

[[nodiscard]] PTXSIG_API std::string_view to_string(Severity severity) noexcept;
[[nodiscard]] PTXSIG_API std::string to_string(const Location& location);

/// Stays the same from run to run while the fault does, wherever in its file that moves. Several may share one.
[[nodiscard]] PTXSIG_API std::string fingerprint(const Finding& finding);

/// The finding as the command prints it, ending in a newline.
[[nodiscard]] PTXSIG_API std::string to_string(const Finding& finding, bool colour = false);

}  // namespace ptxsig
