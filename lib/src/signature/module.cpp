#include "ptxsig/error.hpp"
#include "signature/definitions.hpp"
#include "signature/state.hpp"
#include "support/text.hpp"

// What a Module holds. load.cpp makes one, and lookup.cpp searches it.
namespace ptxsig {

ModuleState::~ModuleState() {
  for (const auto& kernel : described_) delete kernel.load();
}

const SymbolTable<Definition>& ModuleState::kernels() const {
  std::call_once(kernels_built_, [&] {
    fill(kernels_, images);
    described_ = std::vector<std::atomic<const KernelState*>>(kernels_.definitions.size());
  });
  return kernels_;
}

const SymbolTable<VariableRef>& ModuleState::variables() const {
  std::call_once(variables_built_, [&] { fill(variables_, images); });
  return variables_;
}

KernelState ModuleState::describe_kernel_at(std::size_t index) const {
  const SymbolTable<Definition>& table = kernels();
  if (index >= table.definitions.size()) {
    throw Error(ErrorCode::usage,
                fmt::format("there is no kernel {}; the module has {}", index, table.definitions.size()));
  }
  return describe_kernel(*this, table.definitions[index], table.unit_of(index), {}, host);
}

// Threads that race each describe the kernel, and the first one's stands. That costs less than a lock for each kernel.
const KernelState& ModuleState::kernel_at(std::size_t index) const {
  const KernelState* kept =
      index < kernels().definitions.size() ? described_[index].load(std::memory_order_acquire) : nullptr;
  if (kept != nullptr) return *kept;
  auto own = std::make_unique<const KernelState>(describe_kernel_at(index));
  return described_[index].compare_exchange_strong(kept, own.get()) ? *own.release() : *kept;
}

const std::string& Module::source() const noexcept { return state_->source; }

std::span<const Image> Module::images() const& noexcept { return state_->images; }

std::span<const UnreadImage> Module::unread_images() const& noexcept { return state_->unread; }

std::span<const SkippedImage> Module::skipped_images() const& noexcept { return state_->skipped; }

Arch Module::only_gpu() const noexcept { return state_->is_compiled ? Arch{} : state_->rebuilding.gpu; }

std::vector<std::string> Module::architectures() const { return architectures_of(as_definitions(images())); }

std::span<const Definition> Module::definitions_at(std::size_t index) const& {
  return state_->kernels().definitions.at(index);
}

Module Module::compiled_for(Arch gpu) const {
  if (!state_->rebuilding.make || state_->rebuilding.gpu == gpu) return *this;
  const std::scoped_lock lock(state_->mutex);
  const auto known = state_->other_builds.find(gpu);
  return known != state_->other_builds.end()
             ? known->second
             : state_->other_builds.emplace(gpu, state_->rebuilding.make(gpu)).first->second;
}

Bytes Module::bytes() const { return state_->file.unchanged_bytes(); }

void Module::require_unchanged() const { state_->file.require_unchanged(); }

std::size_t Module::kernel_count() const { return state_->kernels().definitions.size(); }

Kernel Module::kernel_at(std::size_t index) const { return Kernel({state_, &state_->kernel_at(index)}); }

Kernel Module::describe_kernel_at(std::size_t index) const {
  auto own = std::make_shared<KernelState>(state_->describe_kernel_at(index));
  own->owner = state_;
  return Kernel(std::move(own));
}

std::vector<Kernel> Module::kernels() const {
  std::vector<Kernel> all;
  all.reserve(kernel_count());
  for (std::size_t i = 0; i < kernel_count(); ++i) all.push_back(kernel_at(i));
  return all;
}

}  // namespace ptxsig
