#include <fmt/core.h>

#include <algorithm>

#include "formats/listing.hpp"
#include "formats/table.hpp"
#include "ptxsig/json_writer.hpp"
#include "ptxsig/summary.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

// inspect --summary.
namespace ptxsig::command {
namespace {

using Verdict = GpuSupport::Verdict;

std::string how_it_runs(const GpuSupport& support, std::size_t kernels) {
  const std::string share = support.native != 0 ? fmt::format(" ({} of {} kernels)", support.jit, kernels) : "";
  switch (support.verdict()) {
    case Verdict::native:
      return support.has_desktop_cubins ? "natively, if it takes desktop cubins" : "natively";
    case Verdict::jit:
      return "through JIT" + share;
    case Verdict::partial:
      return fmt::format("in part ({} of {} kernels{})", support.native + support.jit, kernels,
                         support.jit != 0 ? ", with JIT" : "");
    case Verdict::none:
      return "not at all";
    case Verdict::unknown:
      return kernels == 0 ? "unknown: no kernel was read" : "unknown: unread images may serve it";
  }
  return {};
}

std::string oldest_driver(Version cuda) {
  if (!cuda) return "";
  const unsigned branch = first_driver_for(cuda);
  return branch != 0 ? fmt::format("{} (CUDA {})", branch, to_string(cuda)) : "CUDA " + to_string(cuda);
}

// Neighbours that fare alike share a row.
void append_gpus(std::string& text, const Summary& summary) {
  constexpr std::size_t most_named = 5;
  const auto cells_of = [&](const GpuSupport& support) {
    return std::pair(how_it_runs(support, summary.kernels), oldest_driver(support.cuda));
  };
  Table table{"GPU", "runs", "oldest driver"};
  for (std::span<const GpuSupport> rest = summary.gpus; !rest.empty();) {
    const auto cells = cells_of(rest.front());
    std::span<const GpuSupport> row(
        rest.begin(), std::ranges::find_if(rest, [&](const GpuSupport& other) { return cells_of(other) != cells; }));
    const bool is_range =
        row.size() > most_named && rest.size() == summary.gpus.size() && row.size() != rest.size() && !row.front().cuda;
    if (!is_range) row = row.first(std::min(row.size(), most_named));
    table << (is_range ? "up to " + to_string(row.back().gpu)
                       : joined(row, " ", [](const GpuSupport& each) { return to_string(each.gpu); }));
    table << cells.first << cells.second;
    rest = rest.subspan(row.size());
  }
  table.append_to(text, 0);
}

std::string size_text(std::uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (bytes < 1000) return fmt::format("{} B", bytes);
  return bytes < 1000000 ? fmt::format("{:.1f} kB", size / 1e3) : fmt::format("{:.1f} MB", size / 1e6);
}

// Two to a row, so that a library with many still fits a screen.
void append_sizes(std::string& text, std::span<const CodeSize> sizes) {
  const std::size_t rows = sizes.size() > 6 ? (sizes.size() + 1) / 2 : sizes.size();
  Table table{"code", ">images", ">size", "  code", ">images", ">size", ""};
  for (std::size_t i = 0; i < rows; ++i) {
    table << sizes[i].code << std::to_string(sizes[i].images) << size_text(sizes[i].bytes);
    if (i + rows < sizes.size()) {
      table << "  " + sizes[i + rows].code << std::to_string(sizes[i + rows].images) << size_text(sizes[i + rows].bytes)
            << "";
    } else {
      table << "" << "" << "" << "";
    }
  }
  table.append_to(text, 0);
}

std::string as_json(const Summary& summary) {
  JsonWriter json;
  json.begin_object().field("schema", 1).field("kernels", summary.kernels).key("gpus").begin_array();
  for (const GpuSupport& support : summary.gpus) {
    json.line(1).begin_object().field("gpu", to_string(support.gpu)).field("runs", to_string(support.verdict()));
    json.field("native", support.native)
        .field("jit", support.jit)
        .field("missing", support.missing)
        .field("unknown", support.unknown);
    json.field_or_null("cuda", to_string(support.cuda))
        .field_or_null("driver", support.cuda ? first_driver_for(support.cuda) : 0);
    json.field_if_set("desktop_cubins", support.has_desktop_cubins).end_object();
  }
  json.closing_line(0).end_array().key("sizes").begin_array();
  for (const CodeSize& size : summary.sizes)
    json.line(1)
        .begin_object()
        .field("code", size.code)
        .field("images", size.images)
        .field("bytes", size.bytes)
        .end_object();
  return std::string(json.closing_line(0).end_array().end_object().closing_line(0).text());
}

}  // namespace

void print_summary(std::span<const Module> modules, const Options& options) {
  const Arch gpu = options.request.gpu;
  const Summary summary = summarize(modules, {&gpu, gpu ? 1U : 0U});
  if (options.format == "json") return print(as_json(summary));
  const std::string title = modules.size() == 1 ? printable(modules.front().source()) : counted(modules.size(), "file");
  std::string text = fmt::format("{}: {}\n\n", styled(title, Style::bold), counted(summary.kernels, "kernel"));
  append_gpus(text, summary);
  append_sizes(text += '\n', summary.sizes);
  print(text);
}

}  // namespace ptxsig::command
