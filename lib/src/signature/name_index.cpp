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

// Arguments contribute their last word alone, since a query may leave out their namespaces.
void append_arguments_key(const Name& name, std::string& key) {
  if (!name.arguments) return;
  for (const NameRef& argument : *name.arguments) {
    append_arguments_key(*argument, key.append(",").append(argument->word));
    key += argument->suffix;
  }
  key += '>';
}

// The innermost `depth` words, with or without the last one's arguments. Names that fit in full have equal keys.
std::string key_of(const Name& name, std::size_t depth, bool with_arguments) {
  std::string key;
  for (const Name* part = &name; part != nullptr && depth-- > 0; part = part->scope.get())
    key.append(part->word) += ':';
  if (with_arguments) append_arguments_key(name, key);
  return key;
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
      const Name& name = *bucket.names.emplace_back(cxx::structured_name(symbols_[bucket.members[place]]));
      for (std::size_t depth = 1; depth <= cxx::depth_of(&name); ++depth) {
        bucket.by_key[key_of(name, depth, false)].push_back(place);
        if (name.arguments) bucket.by_key[key_of(name, depth, true)].push_back(place);
      }
    }
  });
}

std::vector<NameIndex::Match> NameIndex::find(std::string_view name, Host host) const {
  fill_buckets();
  const NameRef query = cxx::parse_name(name, false, {host});
  const auto found = buckets_.find(query->word);
  if (found == buckets_.end()) return {};
  Bucket& bucket = found->second;
  parse_names(bucket);

  std::vector<Match> matches;
  // The later keys are for a query that leaves out inner namespaces or trailing template arguments.
  const std::size_t segments = cxx::depth_of(query.get());
  const std::array<std::pair<std::size_t, bool>, 4> keys{{{segments, true}, {1, true}, {segments, false}, {1, false}}};
  for (const auto& [length, with_arguments] : keys) {
    if (!matches.empty()) break;
    const auto places = bucket.by_key.find(key_of(*query, length, with_arguments));
    if (places == bucket.by_key.end()) continue;
    for (const std::size_t place : places->second) {
      const cxx::Fit fit = cxx::fit(*query, *bucket.names[place]);
      if (fit >= cxx::Fit::partial) matches.push_back({bucket.members[place], fit});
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

std::vector<std::pair<std::size_t, std::size_t>> NameIndex::nearest(std::string_view name) const {
  fill_buckets();
  const std::string word = cxx::parse_name(cxx::demangled_name(name), false)->word;
  std::vector<std::pair<std::size_t, std::size_t>> ranked;
  for (const auto& [base, bucket] : buckets_) {
    const bool is_part = base != word && (contains(base, word) || contains(word, base));
    const std::size_t distance = is_part ? 1 : 2 * edit_distance(word, base);
    for (std::size_t i = 0; i < std::min(most_suggested, bucket.members.size()); ++i)
      ranked.emplace_back(distance, bucket.members[i]);
  }
  const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(most_suggested, ranked.size()));
  std::partial_sort(ranked.begin(), end, ranked.end());
  return {ranked.begin(), end};
}

}  // namespace ptxsig
