#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "types/name.hpp"

namespace ptxsig {

// Finds symbols by the names in the source. Each level of the index is built when first needed, so a look-up demangles
// only the symbols that share its last identifier, and only once.
class NameIndex {
 public:
  struct Match {
    std::size_t index;
    cxx::Fit fit;
  };

  explicit NameIndex(std::vector<std::string_view> symbols) : symbols_(std::move(symbols)) {}

  // In the order of the symbols.
  [[nodiscard]] std::vector<Match> find(std::string_view name, Host host) const;

  // The distance and index of the symbols most like a name that matched none.
  static constexpr std::size_t most_suggested = 5;
  [[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>> nearest(std::string_view name) const;

 private:
  struct Bucket {
    std::vector<std::size_t> members;
    std::once_flag parsed;
    std::vector<NameRef> names;                                        // For each member.
    std::unordered_map<std::string, std::vector<std::size_t>> by_key;  // To places in `members`.
  };

  void fill_buckets() const;
  void parse_names(Bucket& bucket) const;

  std::vector<std::string_view> symbols_;
  mutable std::once_flag filled_;
  mutable std::unordered_map<std::string_view, Bucket> buckets_;
};

}  // namespace ptxsig
