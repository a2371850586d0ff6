#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "formats/kernel_printer.hpp"
#include "formats/listing.hpp"
#include "formats/table.hpp"
#include "ptxsig/parallel.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

// inspect's tables, written on all cores.
namespace ptxsig::command {
namespace {

std::string heading_of(const Module& module) {
  const std::span<const Image> images = module.images();
  std::string text = styled(printable(module.source()), Style::bold) + ": ";
  if (images.size() == 1) {
    const Image& image = images.front();
    text += image.kind == ImageKind::cubin ? "cubin" : "PTX";
    if (image.version) text += ' ' + to_string(image.version);
    if (image.target) text += " for " + to_string(image.target);
    if (image.address_size != 0) text += fmt::format(", {}-bit addresses", image.address_size);
  } else {
    text += counted(images.size(), "image");
    if (!images.empty()) text += fmt::format(" ({})", joined(module.architectures(), ", "));
  }
  text += fmt::format(", {}\n", counted(module.kernel_count(), "kernel"));
  for (const UnreadImage& image : module.unread_images()) {
    text += fmt::format("  not read: {}{}{}: {}\n", printable(image.member), image.target ? ", " : "",
                        to_string(image.target), image.reason);
  }
  return text;
}

void append_variables(std::string& text, const Listed& listed, std::size_t width) {
  Table table{"space", ">size", "notes", "variable"};
  std::set<std::pair<std::string_view, std::uint64_t>> shown;
  for (const Image& image : listed.module->images()) {
    for (const Variable& variable : image.variables) {
      const bool is_private = variable.space == Space::shared && variable.linkage != Linkage::external;
      if (is_private || shown.contains({variable.symbol, variable.size}) || is_toolkit_variable(variable.symbol))
        continue;
      shown.emplace(variable.symbol, variable.size);
      table << to_string(variable.space) << (variable.size != 0 ? std::to_string(variable.size) : "?");
      const char* const note = variable.managed ? "managed" : "";
      const TypeRef type = listed.type_of({&image, &variable});
      table << (variable.linkage == Linkage::external ? "extern" : note)
            << source_name(variable.symbol) + (type ? ": " + to_string(*type) : "");
    }
  }
  if (!shown.empty()) table.append_to(text += '\n', width);
}

bool shows_architectures(const Module& module) { return module.images().size() + module.skipped_images().size() > 1; }

// Some of one module's kernels.
struct Stretch {
  const Listed* listed;
  std::size_t first, last, count;
};

void append_stretch(std::string& text, const Stretch& stretch, const Options& options, KernelPrinter& printer) {
  const Module& module = *stretch.listed->module;
  if (stretch.first == 0) text += heading_of(module);
  for (std::size_t i = stretch.first; i < stretch.last; ++i) {
    const Kernel whole = stretch.listed->kernels ? (*stretch.listed->kernels)[i] : module.describe_kernel_at(i);
    const auto append = [&](const Kernel& kernel) {
      printer.append(text, kernel.on(options.request.gpu), shows_architectures(module));
    };
    if (whole.is_uniform()) {
      append(whole);
    } else {
      std::ranges::for_each(whole.variants(), append);
    }
  }
  if (stretch.last == stretch.count && !options.chooses_kernels())
    append_variables(text, *stretch.listed, printer.width());
}

}  // namespace

void print_listing_text(std::span<const Listed> listing, const Options& options) {
  constexpr std::size_t job_size = 96;  // In kernels and headings.
  // Counting a module's kernels builds its table of them.
  parallel_for(listing.size(),
               [&](std::size_t i, std::size_t /*worker*/) { static_cast<void>(listing[i].module->kernel_count()); });
  std::vector<std::vector<Stretch>> jobs(1);
  std::size_t filled = 0;
  for (const Listed& listed : listing) {
    const std::size_t count = listed.kernels ? listed.kernels->size() : listed.module->kernel_count();
    if (count == 0 && options.chooses_kernels()) continue;
    for (std::size_t first = 0; first == 0 || first < count; first += job_size) {
      if (filled >= job_size) {
        jobs.emplace_back();
        filled = 0;
      }
      jobs.back().push_back({&listed, first, std::min(count, first + job_size), count});
      filled += 1 + jobs.back().back().last - first;
    }
  }
  const std::size_t width = options.wide ? 0 : terminal_width();
  std::vector<std::string> texts(worker_count());
  std::vector<KernelPrinter> printers(worker_count(), KernelPrinter(width));
  const auto write_job = [&](std::size_t index, std::size_t worker) -> std::string_view {
    std::string& text = texts[worker];
    text.clear();
    for (const Stretch& stretch : jobs[index]) {
      if (stretch.first == 0 && &stretch != jobs.front().data()) text += '\n';
      append_stretch(text, stretch, options, printers[worker]);
    }
    return text;
  };
  parallel_in_order(jobs.size(), write_job, print);
}

}  // namespace ptxsig::command
