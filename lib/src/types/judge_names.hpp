#pragma once

#include "types/judge.hpp"

// The part of the judge that goes by names, where bytes are unknown or do not tell the whole meaning.
namespace ptxsig {

// A class, or a name that may be a class or an enum, whose members are unknown.
bool is_known_by_name(const Type& type) noexcept;

// At least one of the two is known by name alone, or is an enum whose enumerators are unknown.
Verdict judge_names(const Type& kernel, const Type& caller);

Verdict judge_enums(const Type& kernel, const Type& caller);

// For classes whose bytes are the same: Tile<Row> is no Tile<Col>, though no field shows it.
Verdict judge_template_arguments(const Type& kernel, const Type& caller, const Type& whole);

// Whether it is a template's instance, or a member of one.
bool is_in_template(const Type& type) noexcept;

}  // namespace ptxsig
