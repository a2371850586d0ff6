#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

namespace ptxsig::ptx {

// Finds a few known names in bodies, much faster than going through all their words.
class NameFinder {
 public:
  void add(std::string_view name, std::size_t number);

  struct Use {
    std::size_t number;
    const char* at;
  };

  // Outside comments and strings, in no order. The first character of `text` is passed over.
  [[nodiscard]] std::vector<Use> uses_in(std::string_view text) const;

 private:
  std::unordered_map<std::string_view, std::size_t> numbers_;
  std::vector<std::string_view> prefixes_;  // For each first letter, what all the names that have it start with.
};

}  // namespace ptxsig::ptx
