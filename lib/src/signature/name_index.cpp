#include "signature/name_index.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

#include "support/text.hpp"
#include "types/demangle.hpp"

namespace ptxsig {
namespace {

// Levenshtein's distance, ignoring case, over a bounded length.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  constexpr std::size_t longest = 64;
  a = a.substr(0, longest);
  b = b.substr(0, longest);
  std::array<std::size_t, longest + 1> row{};
  std::iota(row.begin(), row.end(), 0);
  for (const char left : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t substituted = diagonal + ((left | 0x20) == (b[j] | 0x20) ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({row[j] + 1, row[j + 1] + 1, substituted}));
    }
  }
  return row[b.size()];
}

}  // namespace

void NameIndex::fill_buckets() const {
  std::call_once(filled_, [&] {
    for (std::size_t i = 0; i < symbols_.size(); ++i) buckets_[cxx::base_name(symbols_[i])].members.push_back(i);
  });
}

void NameIndex::parse_names(Bucket& bucket) const {
  std::call_once(bucket.parsed, [&] {
    bucket.names.reserve(bucket.members.size());
    for (std::size_t place = 0; place < bucket.members.size(); ++place) {
      const cxx::Name& name =
          bucket.names.emplace_back(cxx::Name::parse(cxx::demangled_name(symbols_[bucket.members[place]])));
      for (std::size_t segments = 1; segments <= name.path.size(); ++segments) {
        bucket.by_key[name.key(segments, false)].push_back(place);
        if (!name.path.back().arguments.empty()) bucket.by_key[name.key(segments, true)].push_back(place);
      }
    }
  });
}

std::vector<NameIndex::Match> NameIndex::find(std::string_view name) const {
  fill_buckets();
  const cxx::Name query = cxx::Name::parse(name);
  const auto found = query.path.empty() ? buckets_.end() : buckets_.find(query.path.back().word);
  if (found == buckets_.end()) return {};
  Bucket& bucket = found->second;
  parse_names(bucket);

  std::vector<Match> matches;
  // The later keys are for a query that leaves out inner namespaces or trailing template arguments.
  const std::size_t segments = query.path.size();
  const std::array<std::pair<std::size_t, bool>, 4> keys{{{segments, true}, {1, true}, {segments, false}, {1, false}}};
  for (const auto& [length, with_arguments] : keys) {
    if (!matches.empty()) break;
    const auto places = bucket.by_key.find(query.key(length, with_arguments));
    if (places == bucket.by_key.end()) continue;
    for (const std::size_t place : places->second) {
      const cxx::Fit fit = cxx::fit(query, bucket.names[place]);
      if (fit != cxx::Fit::none) matches.push_back({bucket.members[place], fit});
    }
  }
  // k<3> and k<3u> differ only in how they are spelled.
  const auto is_spelled_so = [&](const Match& match) {
    return match.fit == cxx::Fit::full && name.ends_with('>') && cxx::demangled_name(symbols_[match.index]) == name;
  };
  if (matches.size() > 1 && std::ranges::any_of(matches, is_spelled_so))
    std::erase_if(matches, std::not_fn(is_spelled_so));
  return matches;
}

std::vector<std::size_t> NameIndex::nearest(std::string_view name, std::size_t most) const {
  fill_buckets();
  const cxx::Name query = cxx::Name::parse(cxx::demangled_name(name));
  const std::string_view word = query.path.empty() ? name : std::string_view(query.path.back().word);
  std::vector<std::pair<std::size_t, std::size_t>> ranked;
  for (const auto& [base, bucket] : buckets_) {
    const bool is_part = base != word && (contains(base, word) || contains(word, base));
    const std::size_t distance = is_part ? 1 : 2 * edit_distance(word, base);
    for (std::size_t i = 0; i < std::min(most, bucket.members.size()); ++i)
      ranked.emplace_back(distance, bucket.members[i]);
  }
  const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(most, ranked.size()));
  std::partial_sort(ranked.begin(), end, ranked.end());
  std::vector<std::size_t> indices;
  std::transform(ranked.begin(), end, std::back_inserter(indices), [](const auto& pair) { return pair.second; });
  return indices;
}

}  // namespace ptxsig
