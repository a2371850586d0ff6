#include <algorithm>

#include "signature/source/claims.hpp"
#include "support/text.hpp"
#include "types/demangle.hpp"

namespace ptxsig {
namespace {

// Two names nearly match where they share one of these: they differ in case and underscores, and at most by one
// character that is missing, added, changed or moved. Short names have too many such neighbours.
std::vector<std::string> neighbourhood_of(std::string_view word) {
  constexpr std::size_t shortest = 5;
  constexpr std::size_t longest = 200;
  const std::string plain = replaced(lower_case(word), "_", "");
  std::vector<std::string> keys{plain};
  if (plain.size() < shortest || plain.size() > longest) return keys;
  for (std::size_t i = 0; i < plain.size(); ++i) keys.push_back(std::string(plain).erase(i, 1));
  return keys;
}

}  // namespace

Findings near_misses(const Reading& file, std::span<const Kernel> kernels, const Claims& claims) {
  std::vector<Mention> unplaced = file.others;
  for (const Declaration& function : file.functions) {
    const bool is_said_elsewhere = function.is_required || claims.placed.contains(&function);
    if (!is_said_elsewhere && !function.is_definition)
      unplaced.push_back({function.prototype.name, function.prototype.location});
  }
  if (unplaced.empty()) return {};

  std::unordered_map<std::string, const Kernel*> undeclared;
  std::unordered_set<std::string_view> words;
  // The names themselves go in first, so that the nearest kernel is the one that is found.
  for (const bool are_exact : {true, false}) {
    words.clear();
    for (const Kernel& kernel : kernels) {
      const std::string_view word = cxx::base_name(kernel.symbol());
      if (std::ranges::count(claims.on(kernel), &file, &Claim::file) != 0 || !words.insert(word).second) continue;
      for (std::string& key : neighbourhood_of(word)) {
        undeclared.emplace(std::move(key), &kernel);
        if (are_exact) break;
      }
    }
  }

  Findings findings;
  for (const auto& [name, location] : unplaced) {
    for (const std::string& key : neighbourhood_of(name.substr(name.rfind(':') + 1))) {
      const auto near = undeclared.find(key);
      if (near == undeclared.end()) continue;
      findings.emplace_back(Rule::name_near_miss, name,
                            fmt::format("{} is declared and names no kernel, but there is a kernel {}",
                                        backquoted(name), backquoted(to_string(near->second->signature()))),
                            location, "if it is meant for that kernel, declare it as the kernel is");
      break;
    }
  }
  return findings;
}

}  // namespace ptxsig
