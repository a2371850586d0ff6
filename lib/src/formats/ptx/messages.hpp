#pragma once

#include "formats/ptx/grammar.hpp"

// What to say where a rule that must match does not.
namespace ptxsig {

#define PTXSIG_EXPECT(rule, text) \
  template <>                     \
  inline constexpr const char* expectation<ptx::grammar::rule> = text

PTXSIG_EXPECT(block_comment, "this comment is never closed");
PTXSIG_EXPECT(closed_block, "this '{' is never closed; the file is truncated, or a brace is missing");
PTXSIG_EXPECT(end_of_old_body, "expected the '}' that ends the kernel");
PTXSIG_EXPECT(close_paren, "expected ')'");
PTXSIG_EXPECT(close_bracket, "expected ']'");
PTXSIG_EXPECT(semicolon, "expected ';'");
PTXSIG_EXPECT(number, "expected a number");
PTXSIG_EXPECT(version_number, "expected a version such as 8.0");
PTXSIG_EXPECT(target_word, "expected a target such as sm_80");
PTXSIG_EXPECT(address_bits, "expected an address size of 32 or 64");
PTXSIG_EXPECT(alignment, "expected an alignment");
PTXSIG_EXPECT(element_type, "expected a type such as .u32");
PTXSIG_EXPECT(param, "expected .param");
PTXSIG_EXPECT(param_name, "expected the parameter's name");
PTXSIG_EXPECT(param_length, "expected the array's length; a parameter cannot leave it open");
PTXSIG_EXPECT(end_of_params, "expected ',' or ')' after the parameter");
PTXSIG_EXPECT(entry_name, "expected the kernel's name");
PTXSIG_EXPECT(entry_end, "expected the kernel's body");
PTXSIG_EXPECT(func_name, "expected the function's name");
PTXSIG_EXPECT(variable_name, "expected the variable's name");
PTXSIG_EXPECT(dimension_length, "expected the array's length");
PTXSIG_EXPECT(linked, "expected .entry, .func or a variable");
PTXSIG_EXPECT(statement, "expected a directive such as .entry; this is not PTX, or it is out of place");

#undef PTXSIG_EXPECT

}  // namespace ptxsig
