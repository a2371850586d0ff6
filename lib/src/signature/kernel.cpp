#include "ptxsig/kernel.hpp"

#include <algorithm>

#include "formats/arch.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/limits.hpp"
#include "signature/definitions.hpp"
#include "signature/layout.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

// Keeps only the offsets on which every definition agrees.
void settle_offsets(Signature& signature, std::span<const Definition> definitions, Arch gpu) {
  const Definition& first = definitions.front();
  const Definition* loaded = gpu ? best_for(definitions, gpu) : nullptr;
  std::vector<std::uint32_t> offsets = abi::offsets_of(*first.image, *first.entry, gpu);
  if (loaded != nullptr && loaded->entry->params.size() == first.entry->params.size()) {
    offsets = abi::offsets_of(*loaded->image, *loaded->entry, gpu);
  }
  for (const Definition& other : loaded != nullptr ? definitions.first(0) : definitions.subspan(1)) {
    // A cubin does not list hidden parameters.
    if (other.entry->params.size() != first.entry->params.size()) continue;
    offsets.erase(std::ranges::mismatch(offsets, abi::offsets_of(*other.image, *other.entry, gpu)).in1, offsets.end());
  }
  abi::apply_offsets(signature, *first.entry, offsets);
  if (signature.size) signature.layouts.clear();
}

}  // namespace

Kernel::Kernel(std::shared_ptr<const void> owner, std::vector<Definition> definitions, Arch gpu) {
  if (definitions.empty()) throw Error(ErrorCode::usage, "a kernel needs a definition");
  // PTX says more about types than a cubin does.
  const auto ptx = std::ranges::find(definitions, ImageKind::ptx, [](const Definition& d) { return d.image->kind; });
  if (ptx != definitions.end()) std::rotate(definitions.begin(), ptx, ptx + 1);
  Signature signature = describe(*definitions.front().image, *definitions.front().entry, gpu);
  if (definitions.size() > 1) settle_offsets(signature, definitions, gpu);
  state_ = std::make_shared<const State>(State{std::move(owner), std::move(definitions), gpu, std::move(signature)});
}

Kernel::Kernel(State state) : state_(std::make_shared<const State>(std::move(state))) {}

std::vector<std::string> Kernel::architectures() const {
  std::vector<std::string> names;
  for (const Code& code : codes_of(definitions())) names.push_back(code.name());
  return names;
}

bool Kernel::is_uniform() const noexcept {
  return std::ranges::all_of(definitions(), [&](const Definition& other) {
    return takes_same_sizes(*definitions().front().entry, *other.entry);
  });
}

Kernel Kernel::on(Arch gpu) const {
  const Definition* loaded = gpu ? best_for(definitions(), gpu) : nullptr;
  const bool has_ptx = definitions().front().image->kind == ImageKind::ptx;
  std::vector<Definition> kept;
  std::ranges::copy_if(definitions(), std::back_inserter(kept), [&](const Definition& definition) {
    const bool is_ptx = definition.image->kind == ImageKind::ptx;
    if (loaded == nullptr) return is_ptx || !has_ptx || !gpu;
    return code_of(*definition.image) == code_of(*loaded->image) ||
           (is_ptx && takes_same_sizes(*definition.entry, *loaded->entry));
  });
  Kernel narrowed(state_->owner, std::move(kept), gpu);
  if (!takes_same_sizes(*narrowed.definitions().front().entry, *definitions().front().entry)) return narrowed;

  State state = *narrowed.state_;
  keep_caller_evidence(state.signature, signature());
  return Kernel(std::move(state));
}

Kernel Kernel::with_offsets(std::span<const std::uint32_t> offsets) const {
  State state = *state_;
  Signature& signature = state.signature;
  if (offsets.size() != signature.params.size()) {
    throw Error(ErrorCode::usage,
                fmt::format("{} has {}", backquoted(name()), counted(signature.params.size(), "parameter")));
  }
  std::uint32_t end = 0;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    if (offsets[i] < end || offsets[i] > limits::parameter_bytes) {
      throw Error(ErrorCode::usage, fmt::format("offset {} of {} is not possible", offsets[i], backquoted(name())));
    }
    signature.params[i].offset = offsets[i];
    end = offsets[i] + signature.params[i].size;
  }
  signature.size = end;
  signature.layouts.clear();
  return Kernel(std::move(state));
}

}  // namespace ptxsig
