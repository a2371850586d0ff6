#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "ptxsig/param.hpp"

namespace ptxsig::command {

// The text of recent parameter lists. A template's instances, and a kernel's builds, mostly have equal ones.
class ParamsCache {
 public:
  // `write` appends the text to a string, where it is not known.
  template <class Write>
  std::string_view text_of(std::span<const Param> params, Write write) {
    std::size_t hash = 0;
    for (const Param& param : params) hash = hash * 31 + std::hash<TypeRef>()(param.type);
    Known& known = recent_[hash % recent_.size()];
    if (known.text.empty() || !std::ranges::equal(known.params, params, is_shown_alike)) {
      known.text.clear();
      known.params.assign(params.begin(), params.end());
      write(known.text);
    }
    return known.text;
  }

 private:
  struct Known {
    std::vector<Param> params;
    std::string text;
  };

  static bool is_shown_alike(const Param& a, const Param& b) {
    const auto facts = [](const Param& p) {
      return std::tie(p.type, p.size, p.align, p.offset, p.evidence, p.ptx, p.name, p.access.is_unused,
                      p.access.is_written, p.access.align, p.access.stride);
    };
    return facts(a) == facts(b);
  }

  std::vector<Known> recent_ = std::vector<Known>(127);
};

}  // namespace ptxsig::command
