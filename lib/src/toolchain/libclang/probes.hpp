#pragma once

#include "toolchain/declarations.hpp"
#include "toolchain/libclang/translation_unit.hpp"
#include "toolchain/libclang/type_reader.hpp"

// libclang shows no instantiations of templates, so declarations that name them, "probes", are added to the source.
// Each is called ptxsig_<letter><number>: k for a kernel, t for a type, q for a question; ptxsig_end closes them.
namespace ptxsig {

std::string probes_for(const SourceFile& file, std::span<const WantedKernel> kernels, const SourceOptions& options,
                       const Questions& questions);

// Empty unless the declaration is a sound probe with that letter.
std::optional<std::size_t> probe_number(CXCursor cursor, char letter);

void answer_questions(const TranslationUnit& unit, Questions& questions);

}  // namespace ptxsig
