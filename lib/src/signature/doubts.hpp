#pragma once

#include <functional>
#include <set>

#include "ptxsig/finding.hpp"

namespace ptxsig {

// Gathers what could not be proved, to say it in one `not-checked` note for each cause.
class Doubts {
 public:
  struct Subject {
    std::string_view name;
    std::string_view symbol;  // Tells overloads apart. One kernel's doubts are added in a row.
    std::optional<std::size_t> param{};
    std::string_view noun = "kernel";
  };

  // `cause` is a literal. `locate` is called only for its first subject.
  void add(std::string_view cause, const Subject& subject, const std::function<Location()>& locate);

  [[nodiscard]] Findings notes() const;

 private:
  struct Group {
    std::string_view cause;
    std::string_view noun;
    Location location;
    std::vector<std::string> first_names{};
    std::set<std::size_t> params{};  // Of the first kernel.
    std::string last_symbol{};
    std::size_t kernel_count = 0;
  };

  std::vector<Group> groups_;
};

// "`a`, `b`, `c` and 4 more", from the first few of `count` names.
std::string some_of(std::span<const std::string> names, std::size_t count);

}  // namespace ptxsig
