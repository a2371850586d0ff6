#include <algorithm>

#include "checks/lint/lint.hpp"
#include "formats/ptx/scan.hpp"
#include "signature/layout.hpp"
#include "support/lines.hpp"
#include "support/text.hpp"

// What the driver would refuse in one image.
namespace ptxsig {
namespace {

constexpr std::uint32_t documented_space = 4096;

constexpr Version first_with_large_space{8, 1};

std::string param_name(const Entry& entry, const DeclaredParam& param) {
  return param.name.empty() ? fmt::format("argument {}", &param - entry.params.data() + 1) : backquoted(param.name);
}

std::string largest_params(const Entry& entry) {
  std::vector<const DeclaredParam*> params;
  params.reserve(entry.params.size());
  for (const DeclaredParam& param : entry.params) params.push_back(&param);
  std::ranges::stable_sort(params, std::greater(), &DeclaredParam::size);
  params.resize(std::min<std::size_t>(params.size(), 3));
  return joined(params, ", ", [&](const DeclaredParam* param) {
    return fmt::format("{} ({})", param_name(entry, *param), param->size);
  });
}

void lint_param_space(const Image& image, const Entry& entry, const LintOptions& options, Findings& findings) {
  const std::uint32_t size = size_from_zero(entry.params);
  const std::uint32_t large_space = generation_of({}).parameter_bytes;
  Arch oldest;
  for (const Arch gpu : options.gpus) {
    if (image.runs_on(gpu) && (!oldest || gpu < oldest)) oldest = gpu;
  }
  std::uint32_t limit = generation_of(oldest ? oldest : image.target).parameter_bytes;
  if (image.version && image.version < first_with_large_space) limit = std::min(limit, small_parameter_space);
  const bool is_undocumented = limit == small_parameter_space && size > documented_space;
  if (size <= limit && !is_undocumented) return;

  const std::string name = source_name(entry.symbol);
  std::string help = "pass the large ones by pointer";
  if (size <= large_space)
    help += fmt::format(", or use PTX 8.1 (CUDA 12.1) for sm_70 or later, which allows {} bytes", large_space);
  Finding& finding = findings.emplace_back(
      Rule::param_space, name,
      fmt::format("{}: the parameters take {} bytes, and the {}limit is {}; the largest are {}", shown_name(name), size,
                  size > limit ? "" : "documented ", size > limit ? limit : documented_space, largest_params(entry)),
      image.locate(entry.position), std::move(help));
  if (size <= limit) finding.severity = Severity::warning;
}

void lint_param_forms(const Image& image, const Entry& entry, Findings& findings) {
  std::size_t index = 0;
  for (const DeclaredParam& param : entry.params) {
    if (param.type.type_class == PtxClass::handle || param.points_to == Space::shared ||
        param.points_to == Space::local) {
      const std::string name = source_name(entry.symbol);
      findings
          .emplace_back(
              Rule::param_form, name,
              fmt::format("{}, {}: the driver refuses a `{}` parameter", shown_name(name), param_name(entry, param),
                          to_string(param, param.align)),
              image.locate(entry.position + param.distance),
              param.size == 0 ? "pass a texture or surface object as .u64" : "pass a generic or global pointer")
          .param = index;
    }
    if (!param.hidden) ++index;
  }
}

std::size_t first_non_ascii(std::string_view text) {
  constexpr std::size_t stride = 4096;
  const auto is_bad = [](char c) { return static_cast<signed char>(c) <= 0; };
  for (std::size_t at = 0; at < text.size(); at += stride) {
    const std::string_view part = text.substr(at, stride);
    unsigned char any = 0;  // No early exit, so that the compiler vectorises the loop.
    for (const char c : part) any |= static_cast<unsigned char>(is_bad(c));
    if (any != 0) return at + static_cast<std::size_t>(std::ranges::find_if(part, is_bad) - part.begin());
  }
  return std::string_view::npos;
}

// Where the text first has something other than blanks and comments.
std::size_t first_token(std::string_view text) {
  for (std::size_t at = 0;;) {
    at = std::min(text.find_first_not_of(" \t\r\n\f\v", at), text.size());
    const char* const last = text.data() + text.size();
    const char* end = ptx::scan_line_comment(text.data() + at, last);
    if (end == nullptr) end = ptx::scan_block_comment(text.data() + at, last);
    if (end == nullptr) return at;
    at = static_cast<std::size_t>(end - text.data());
  }
}

void lint_text(const Image& image, bool is_first_module, Findings& findings) {
  const auto report = [&](std::size_t position, const char* message, const char* help) {
    findings.emplace_back(Rule::ptx_text, "", message, image.locate(position), help);
  };
  if (!image.version) report(image.extent.begin, "the module has no .version", "start it with .version and .target");
  if (image.version && !image.target) report(image.extent.begin, "the module has no .target", "add one after .version");
  // The rest is about a file's own bytes; a compiler or a fatbin has clean ones.
  if (!image.lines) return;

  const Bytes content = image.content();
  const std::string_view text = content.view.substr(0, content.view.find_last_not_of('\0') + 1);
  const std::size_t after_mark = text.size() - without_byte_order_mark(text).size();
  const std::size_t start = after_mark + first_token(text.substr(after_mark));
  if (!is_first_module) {
    report(image.extent.begin, "a second module starts here, and the driver loads one at a time", "split the file");
    return;
  }
  if (after_mark != 0) report(0, "the file starts with a byte-order mark", "save it as ASCII, with no mark");
  if (start < image.extent.begin) report(start, "there is text before .version", "remove it, or make it a comment");
  if (const std::size_t bad = first_non_ascii(text.substr(after_mark)); bad != std::string_view::npos) {
    const bool is_nul = text[after_mark + bad] == '\0';
    report(after_mark + bad, is_nul ? "a NUL byte ends the text early" : "the text has a byte that is not ASCII",
           "remove it; the driver refuses one even in a comment");
  } else if (image.extent.end < text.size() && !contains(text.substr(image.extent.end), ".version")) {
    report(image.extent.end, "there is text after the module", "remove it, or make it a comment");
  }
}

}  // namespace

void lint_image(const Image& image, const Image* previous, const LintOptions& options, Findings& findings) {
  if (image.address_size == 32) {
    findings.emplace_back(Rule::address_size, "", "the module has .address_size 32, which the driver refuses",
                          image.locate(image.extent.begin), "compile it with -m64");
  }
  if (image.kind != ImageKind::ptx) return;
  lint_text(image, previous == nullptr || previous->lines != image.lines, findings);
  lint_declarations(image, findings);
  for (const Entry& entry : image.entries) {
    lint_param_space(image, entry, options, findings);
    lint_param_forms(image, entry, findings);
  }
}

}  // namespace ptxsig
