#include "formats/ptx/grammar.hpp"

#include <tao/pegtl/contrib/analyze.hpp>

#include "support/testing.hpp"
#include "types/prototype_grammar.hpp"

// What the analyser needs to know of the custom rules: which always consume input.
template <class Name, const char* (*Scan)(const char*, const char*)>
struct ptxsig::peg::analyze_traits<Name, ptxsig::scanned<Scan>> : analyze_any_traits<> {};
template <class Name>
struct ptxsig::peg::analyze_traits<Name, ptxsig::ptx::grammar::own_symbol> : analyze_any_traits<> {};
template <class Name>
struct ptxsig::peg::analyze_traits<Name, ptxsig::ptx::grammar::is_before_1_4> : analyze_opt_traits<> {};

namespace ptxsig::test {

TEST(Grammars, CannotLoopWithoutConsumingInput) {
  EXPECT_EQ(peg::analyze<ptx::grammar::file>(), 0U);
  EXPECT_EQ(peg::analyze<cxx::grammar::prototype>(), 0U);
}

}  // namespace ptxsig::test
