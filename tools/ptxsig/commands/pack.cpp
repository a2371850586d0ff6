#include <fmt/core.h>

#include "formats/table.hpp"
#include "inputs.hpp"
#include "ptxsig/arguments.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/json_writer.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

// ptxsig pack, and its three formats.
namespace ptxsig::command {
namespace {

std::string hex_of(std::span<const std::byte> bytes) {
  return hex({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

// Sixteen bytes to a row; the first row of each stretch says what it is.
void add_rows(Table& table, std::span<const std::byte> bytes, std::size_t offset, std::string_view number,
              std::string_view what) {
  constexpr std::size_t row_size = 16;
  for (std::size_t at = 0; at < bytes.size(); at += row_size) {
    const auto row = bytes.subspan(at, std::min(row_size, bytes.size() - at));
    table << std::to_string(offset + at) << joined(row, " ", [](const std::byte& byte) { return hex_of({&byte, 1}); });
    table << (at == 0 ? number : "") << (at == 0 ? what : "");
  }
}

std::string dump_of(const Arguments& arguments, const Options& options) {
  const std::span<const std::byte> bytes = arguments.bytes();
  const Signature& signature = arguments.kernel().signature();
  const char* const gap = signature.hidden_params.empty() ? "(padding)" : "(padding or hidden parameters)";
  Table table{">offset", "bytes", ">#", "argument"};
  std::size_t end = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Param& param = signature.params[i];
    const std::size_t offset = param.offset.value_or(0);
    add_rows(table, bytes.subspan(end, offset - end), end, "", gap);
    add_rows(table, arguments.bytes(i), offset, std::to_string(i + 1),
             fmt::format("{}{}{} = {}", to_string(*param.type), param.name.empty() ? "" : " ", param.name,
                         i < options.values.size() ? options.values[i] : "0"));
    end = offset + param.size;
  }
  add_rows(table, bytes.subspan(end), end, "", gap);
  std::string text = fmt::format("{}: {}\n", styled(printable(elided(signature.name, 100)), Style::bold),
                                 counted(bytes.size(), "byte"));
  if (!bytes.empty()) table.append_to(text, terminal_width());
  return text;
}

std::string json_of(const Arguments& arguments) {
  const Kernel& kernel = arguments.kernel();
  JsonWriter json;
  json.begin_object().field("schema", 1).field("kernel", kernel.name()).field("symbol", kernel.symbol());
  json.field("size", arguments.bytes().size()).field("hex", hex_of(arguments.bytes())).key("args").begin_array();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Param& param = kernel.params()[i];
    json.line(2)
        .begin_object()
        .field_or_null("name", param.name)
        .field_or_null("type", param.type->name)
        .field("offset", param.offset);
    json.field("size", param.size).field("hex", hex_of(arguments.bytes(i))).end_object();
  }
  return std::string(json.end_array().end_object().closing_line(0).text());
}

}  // namespace

int pack(const Options& options) {
  const Inputs& inputs = load_files(options, load_options_for(options.request));
  if (inputs.modules.size() != 1) {
    throw Error(ErrorCode::usage, "the folder has several files of device code; name one", {options.files.front()});
  }
  Findings doubts;
  Arguments arguments(resolve(inputs.modules.front(), options.request, &doubts));
  print_remarks(doubts);
  print_remarks(gaps_in(inputs));
  arguments.require_count(options.values.size());
  for (std::size_t i = 0; i < options.values.size(); ++i) arguments.set_text(i, options.values[i]);
  if (options.format == "hex") print(hex_of(arguments.bytes()) + '\n');
  if (options.format == "json") print(json_of(arguments));
  if (options.format == "text") print(dump_of(arguments, options));
  return fine;
}

}  // namespace ptxsig::command
