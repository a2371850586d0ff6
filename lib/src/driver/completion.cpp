#include "driver/cuda.hpp"

namespace ptxsig::driver {

struct Completion::State {
  State() { cuda::require(api.get_context(&context), "find the current context"); }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  // A context that is gone took its events with it.
  template <class Use>
  void with_event(Use use) const {
    const cuda::ContextScope scope(context);
    if (event != nullptr && cuda::current_context_id() == context_id) use(event);
  }

  ~State() { with_event(api.destroy_event); }  // NOLINT(bugprone-exception-escape): the driver is loaded.

  const cuda::Api& api = cuda::api();
  std::uint64_t context_id = cuda::current_context_id();
  cuda::Context context = nullptr;
  CUevent_st* event = nullptr;
};

std::optional<Completion> Completion::of(CUstream_st* stream) {
  if (cuda::is_capturing(stream)) return std::nullopt;
  const auto state = std::make_shared<State>();
  cuda::require(state->api.create_event(&state->event, cuda::event_blocks | cuda::event_without_timing),
                "create an event");
  cuda::require(state->api.record_event(state->event, stream), "record an event");
  return Completion(state);
}

void Completion::wait() const {
  int mode = cuda::capture_relaxed;
  state_->api.exchange_capture_mode(&mode);
  state_->with_event(state_->api.synchronize_event);
}

}  // namespace ptxsig::driver
