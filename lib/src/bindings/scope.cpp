#include "bindings/scope.hpp"

#include <algorithm>
#include <unordered_map>

#include "support/hash.hpp"
#include "support/text.hpp"
#include "types/identifier.hpp"

namespace ptxsig::generated {

std::string LocalScope::take(const std::string& wanted, const std::string& prefix) {
  std::string name = wanted;
  // The steps grow after 64, so that thousands of equal names are not quadratic.
  for (std::size_t number = 2; taken_.contains(folded(name)) || taken_.contains(folded(prefix + name));
       number += 1 + number / 64)
    name = fmt::format("{}_{}", wanted, number);
  taken_.insert({folded(name), folded(prefix + name)});
  return name;
}

void GlobalScope::want(std::string& name, std::string identity, std::vector<std::string> endings) {
  wishes_.push_back({&name, std::move(identity), std::move(endings)});
}

void GlobalScope::settle() {
  std::unordered_map<std::string, std::size_t> uses;
  for (const Wish& wish : wishes_) {
    for (const std::string& ending : wish.endings) ++uses[folded(*wish.name + ending)];
  }
  for (const Wish& wish : wishes_) {
    const auto clashes = [&](const std::string& ending) { return uses.at(folded(*wish.name + ending)) > 1; };
    if (std::ranges::any_of(wish.endings, clashes)) *wish.name += "_h" + hash_of(wish.identity).substr(0, 8);
  }
}

}  // namespace ptxsig::generated
