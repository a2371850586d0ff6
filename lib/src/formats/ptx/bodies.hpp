#pragma once

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "formats/ptx/scan.hpp"
#include "ptxsig/image.hpp"

// Going through the names that bodies use.
namespace ptxsig::ptx {

// Calls visit(name) for each name outside comments and strings. `.modifiers` are not names.
template <class Visit>
void for_each_name(std::string_view body, Visit visit) {
  const char* const last = body.data() + body.size();
  for (const char* at = body.data(); at != last;) {
    const char* end = past_comment_or_string(at, last);
    if (end == nullptr && (is_word_char(*at) || *at == '.' || *at == '%')) {
      end = std::find_if_not(at + 1, last, is_word_char);
      if (*at != '.') visit(std::string_view(at, end));
    }
    at = end != nullptr ? end : at + 1;
  }
}

// The text of one image, and who calls whom in it.
class Bodies {
 public:
  Bodies(const Image& image, Bytes content) : content_(std::move(content)) {
    for (const DeviceFunction& function : image.functions) by_name_.emplace(text_of(function.symbol), &function);
  }

  explicit Bodies(const Image& image) : Bodies(image, image.content()) {}

  [[nodiscard]] std::string_view text_of(Extent extent) const { return extent.in(content_.view); }

  [[nodiscard]] bool defines(std::string_view function) const { return by_name_.contains(function); }

  // Calls visit(name) for the names in the kernel's body, and in those of the functions that it reaches, which it
  // returns.
  template <class Visit>
  std::vector<const DeviceFunction*> for_each_reached_name(const Entry& entry, Visit visit) const {
    std::vector<const DeviceFunction*> reached;
    std::unordered_set<const DeviceFunction*> seen;
    const auto follow = [&](std::string_view name) {
      visit(name);
      const auto callee = name.front() != '%' ? by_name_.find(name) : by_name_.end();
      if (callee != by_name_.end() && seen.insert(callee->second).second) reached.push_back(callee->second);
    };
    for_each_name(text_of(entry.body), follow);
    for (std::size_t i = 0; i < reached.size(); ++i)
      for_each_name(text_of(reached[i]->body), follow);  // NOLINT(modernize-loop-convert): it grows.
    return reached;
  }

 private:
  Bytes content_;
  std::unordered_map<std::string_view, const DeviceFunction*> by_name_;
};

}  // namespace ptxsig::ptx
