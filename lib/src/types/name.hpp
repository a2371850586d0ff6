#pragma once

#include <string>
#include <string_view>
#include <vector>

// C++ names in a form that is the same however a demangler, a compiler or a person spells them.
namespace ptxsig::cxx {

struct Name;

struct Segment {
  Segment(std::string text);

  std::string word;
  bool has_arguments = false;
  std::vector<Name> arguments;
};

// A qualified name, a type or a literal.
struct Name {
  std::vector<Segment> path;  // Without anonymous and inline namespaces.
  std::string suffix;         // Qualifiers and declarators: "const*".
  bool is_rooted = false;     // Written with a leading "::".

  // Never fails: what it does not understand stays as text.
  static Name parse(std::string_view text);

  // The innermost `segments` words, with or without the last one's arguments. Names that match have equal keys.
  [[nodiscard]] std::string key(std::size_t segments, bool with_arguments) const;
};

// How well a query fits a name, worst first.
enum class Fit : std::uint8_t { none, partial, full };

Fit fit(const Name& query, const Name& name);

// Whether two spellings can name one type. Either may leave out namespaces and default arguments.
bool is_same_type_name(std::string_view a, std::string_view b);

// Whether it is, or depends on, a lambda or a local or unnamed class, which source code cannot spell.
bool is_unspeakable(std::string_view name);

}  // namespace ptxsig::cxx
