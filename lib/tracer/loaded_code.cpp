#include "loaded_code.hpp"

#include <algorithm>

#include "formats/binary/in_memory.hpp"
#include "support/hash.hpp"
#include "support/own_process.hpp"

namespace ptxsig::tracing {

void LoadedCode::load(Handle handle, const void* address) {
  // The program may free its copy at once. A library's constants, a gigabyte in a framework, stay until it unloads
  // them.
  const std::string_view bytes = binary::code_at(address);
  const std::optional<std::string> file = file_with_constant(bytes.data());
  load(handle, Code{file ? Bytes{bytes, nullptr} : owned_bytes(std::string(bytes)), file.value_or("")});
}

std::optional<LoadedCode::Code> LoadedCode::code_in_file(const char* path) {
  // Reading a pipe again would block, or take what is the program's.
  if (!stamp_of(path)) return std::nullopt;
  return Code{read_file(path), path};
}

void LoadedCode::load_file(Handle handle, const char* path) {
  if (std::optional<Code> code = code_in_file(path)) load(handle, std::move(*code));
}

void LoadedCode::load(Handle handle, Code code) {
  std::vector<Code>& codes = handles_[handle].codes;
  if (!recent_links_.empty() && code.bytes.owner) {
    const auto link = std::ranges::find(recent_links_, hash_of(code.bytes.view), &Link::cubin_hash);
    if (link != recent_links_.end()) codes = link->inputs;
  }
  codes.push_back(std::move(code));
}

void LoadedCode::add_to_link(Handle link, std::string_view bytes) {
  handles_[link].codes.push_back({owned_bytes(std::string(bytes)), ""});
}

void LoadedCode::add_file_to_link(Handle link, const char* path) {
  if (std::optional<Code> code = code_in_file(path)) handles_[link].codes.push_back(std::move(*code));
}

void LoadedCode::complete_link(Handle link, const void* cubin) {
  constexpr std::size_t most_links = 16;
  recent_links_.push_front({hash_of(binary::code_at(cubin)), std::move(handles_[link].codes)});
  if (recent_links_.size() > most_links) recent_links_.pop_back();
}

void LoadedCode::add_part(Handle part, Handle whole, std::string symbol) {
  if (part == whole) return;
  Loaded& own = handles_[part];
  if (own.whole != whole) handles_[whole].parts.push_back(part);
  own.whole = whole;
  if (!symbol.empty()) own.symbol = std::move(symbol);
}

std::vector<Handle> LoadedCode::unload(Handle handle) {
  std::vector<Handle> all{handle};
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto gone = handles_.extract(all[i]);
    if (gone.empty()) continue;
    std::ranges::copy(gone.mapped().parts, std::back_inserter(all));
    for (const Code& code : gone.mapped().codes) {
      if (code.number != 0) connection_.tell(Topic::code_unloaded, code.number);
    }
  }
  return all;
}

std::string LoadedCode::symbol_of(Handle function) const {
  for (auto own = handles_.find(function); own != handles_.end(); own = handles_.find(own->second.whole)) {
    if (!own->second.symbol.empty()) return own->second.symbol;
  }
  return {};
}

std::vector<std::uint64_t> LoadedCode::codes_of(Handle function) {
  std::vector<std::uint64_t> numbers;
  for (auto own = handles_.find(function); own != handles_.end(); own = handles_.find(own->second.whole)) {
    for (Code& code : own->second.codes) {
      if (code.number == 0) {
        code.number = ++sent_codes_;
        connection_.tell(Topic::code, CodeMessage{code.number, code.origin, code.bytes.view});
        code.bytes = {};
      }
      numbers.push_back(code.number);
    }
  }
  return numbers;
}

}  // namespace ptxsig::tracing
