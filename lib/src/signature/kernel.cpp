#include "ptxsig/kernel.hpp"

#include <algorithm>

#include "ptxsig/error.hpp"
#include "ptxsig/limits.hpp"
#include "signature/definitions.hpp"
#include "signature/layout.hpp"
#include "signature/merge.hpp"
#include "signature/state.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

// Those of the definition that the GPU would load, or else those on which every definition agrees.
std::vector<std::uint32_t> common_offsets(std::span<const Definition> definitions, Arch gpu) {
  // A cubin does not list hidden parameters, so it says nothing of a kernel that has them.
  const auto is_comparable = [&](const Definition& other) {
    return other.entry->params.size() == definitions.front().entry->params.size();
  };
  if (const Definition* loaded = gpu ? best_for(definitions, gpu) : nullptr) {
    return offsets_of(is_comparable(*loaded) ? *loaded : definitions.front(), gpu);
  }
  std::vector<std::uint32_t> offsets = offsets_of(definitions.front(), gpu);
  for (const Definition& other : definitions.subspan(1)) {
    if (is_comparable(other)) offsets.erase(std::ranges::mismatch(offsets, offsets_of(other, gpu)).in1, offsets.end());
  }
  return offsets;
}

bool is_ptx(const Definition& definition) { return definition.image->kind == ImageKind::ptx; }

// What the GPU would load, and PTX for the same parameters, which says more about their types. Where nothing runs
// there, PTX can still be laid out for it.
std::vector<Definition> definitions_for(Arch gpu, std::span<const Definition> all) {
  std::vector<Definition> kept(all.begin(), all.end());
  if (const Definition* loaded = best_for(all, gpu)) {
    std::erase_if(kept, [&](const Definition& other) {
      return code_of(*other.image) != code_of(*loaded->image) &&
             !(is_ptx(other) && take_same_parameters(other, *loaded));
    });
  } else if (is_ptx(all.front())) {
    std::erase_if(kept, std::not_fn(is_ptx));
  }
  return kept;
}

}  // namespace

KernelState describe_kernel(const ModuleState& module, std::vector<Definition> definitions, std::string_view unit,
                            Arch gpu, Host host) {
  const auto ptx = std::ranges::find_if(definitions, is_ptx);
  if (ptx != definitions.end()) std::rotate(definitions.begin(), ptx, ptx + 1);
  Signature signature = describe(definitions.front(), gpu, host);
  if (definitions.size() > 1) apply_offsets(signature, definitions.front(), common_offsets(definitions, gpu));
  if (const Definition* loaded = gpu ? best_for(definitions, gpu) : nullptr) signature.bounds = loaded->entry->bounds;
  return {&module, std::move(definitions), unit, gpu, host, std::move(signature)};
}

Kernel::Kernel(std::shared_ptr<const KernelState> state) noexcept
    : state_(std::move(state)), signature_(&state_->signature) {}

Kernel derived(const Kernel& from, KernelState state) {
  state.owner = from.state_;
  return Kernel(std::make_shared<const KernelState>(std::move(state)));
}

Kernel part_of(const Kernel& kernel, std::vector<Definition> definitions) {
  const KernelState& whole = kernel_state(kernel);
  KernelState part = describe_kernel(*whole.module, std::move(definitions), whole.unit, whole.gpu, whole.host);
  carry_over(part.signature, whole.signature);
  return derived(kernel, std::move(part));
}

std::span<const Definition> Kernel::definitions() const& noexcept { return state_->definitions; }

std::string_view Kernel::unit() const noexcept { return state_->unit; }

Arch Kernel::gpu() const noexcept { return state_->gpu; }

std::vector<std::string> Kernel::architectures() const { return architectures_of(definitions()); }

bool Kernel::is_uniform() const {
  const auto is_like_first = [&](const Definition& other) {
    return take_same_parameters(definitions().front(), other);
  };
  return std::ranges::all_of(definitions().subspan(1), is_like_first);
}

std::vector<Kernel> Kernel::variants() const {
  if (is_uniform()) return {*this};
  std::vector<Kernel> all;
  for (std::vector<Definition>& group : group_by_parameters(definitions()))
    all.push_back(part_of(*this, std::move(group)));
  return all;
}

Signature Kernel::signature_in(const Definition& definition, Arch gpu) const {
  Signature own = describe(definition, gpu, state_->host);
  carry_over(own, signature());
  return own;
}

Kernel Kernel::on(Arch gpu) const {
  if (!gpu || gpu == state_->gpu) return *this;
  const auto find_view = [&] { return std::ranges::find(state_->views, gpu, &KernelState::gpu); };
  std::unique_lock lock(state_->module->mutex);
  if (find_view() == state_->views.end()) {
    lock.unlock();  // Other kernels of the module need not wait for this.
    KernelState placed =
        describe_kernel(*state_->module, definitions_for(gpu, definitions()), unit(), gpu, state_->host);
    carry_over(placed.signature, signature());
    lock.lock();
    if (find_view() == state_->views.end()) state_->views.push_back(std::move(placed));
  }
  return Kernel({state_, &*find_view()});
}

Kernel for_any_unit(const Kernel& kernel) {
  const KernelState& own = *kernel.state_;
  const std::scoped_lock lock(own.module->mutex);
  auto view = std::ranges::find(own.views, Kernel::any_unit, &KernelState::unit);
  if (view == own.views.end()) {
    view = own.views.insert(view, {own.module, own.definitions, Kernel::any_unit, own.gpu, own.host, own.signature});
  }
  return Kernel({kernel.state_, &*view});
}

Kernel Kernel::with_offsets(std::span<const std::uint32_t> offsets) const {
  Signature placed = signature();
  if (offsets.size() != placed.params.size()) {
    throw Error(ErrorCode::usage,
                fmt::format("{} has {}", backquoted(name()), counted(placed.params.size(), "parameter")));
  }
  placed.size = 0;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    if (offsets[i] < placed.size || offsets[i] > limits::parameter_bytes) {
      throw Error(ErrorCode::usage, fmt::format("offset {} of {} is not possible", offsets[i], backquoted(name())));
    }
    placed.params[i].offset = offsets[i];
    placed.size = offsets[i] + placed.params[i].size;
  }
  placed.layouts.clear();
  return derived(*this, {state_->module, state_->definitions, unit(), gpu(), state_->host, std::move(placed)});
}

}  // namespace ptxsig
