#include "tracer.hpp"

#include "support/own_process.hpp"

namespace ptxsig::tracing {
namespace {

namespace cuda = driver::cuda;

// A launch's arguments, in either of the forms that the driver takes.
class GivenArguments {
 public:
  GivenArguments(const LaunchCall& call, const Plan& plan) : plan_(plan), params_(call.params) {
    if (params_ != nullptr) return;
    for (void** item = call.extra; item != nullptr && item[0] != nullptr; item += 2) {
      const auto key = reinterpret_cast<std::uintptr_t>(item[0]);
      if (key == cupti::extra_buffer) buffer_ = static_cast<const char*>(item[1]);
      if (key == cupti::extra_buffer_size && item[1] != nullptr)
        buffer_size_ = *static_cast<const std::size_t*>(item[1]);
      if (key != cupti::extra_buffer && key != cupti::extra_buffer_size) break;
    }
  }

  [[nodiscard]] bool has_wrong_size() const { return buffer_ != nullptr && buffer_size_ != plan_.size; }

  // Null where the program gave none.
  [[nodiscard]] const void* at(std::uint32_t index) const {
    if (params_ != nullptr) return params_[index];
    const Slot slot = plan_.slots[index];
    return buffer_ != nullptr && slot.offset + slot.size <= buffer_size_ ? buffer_ + slot.offset : nullptr;
  }

  // Copies them up to the first that cannot be read, where the driver would crash.
  void copy_to(LaunchMessage& message) const {
    message.buffer_size = buffer_size_;
    message.bytes.assign(plan_.size, '\0');
    for (const Slot& slot : plan_.slots) {
      std::array<char, sizeof(void*)> entry{};
      if (params_ != nullptr && !read(static_cast<const void*>(params_ + message.given_slots), entry)) return;
      if (!read(at(message.given_slots), {&message.bytes[slot.offset], slot.size})) return;
      ++message.given_slots;
    }
  }

 private:
  static bool read(const void* from, std::span<char> to) {
    return read_own_memory(reinterpret_cast<std::uintptr_t>(from), to);
  }

  const Plan& plan_;
  void** params_;
  const char* buffer_ = nullptr;
  std::size_t buffer_size_ = 0;
};

LaunchMessage message_of(const LaunchCall& call, const Plan& plan) {
  LaunchMessage message;
  message.launch_counter = plan.launch_counter;
  message.thread = thread_number();
  message.config = call.config;
  message.is_graph_node =
      call.is_graph_node || (call.config.stream != nullptr && cuda::is_capturing(call.config.stream));
  GivenArguments(call, plan).copy_to(message);
  for (const ValueCheck& check : plan.checks) {
    const std::uint64_t value = check.value_in(&message.bytes[plan.slots[check.param].offset]);
    const bool is_address =
        check.kind == ValueCheck::Kind::pointer || (check.is_address() && looks_like_address(value));
    message.places.push_back(is_address ? driver::place_of(value) : driver::Place{});
  }
  return message;
}

}  // namespace

void Tracer::check(const LaunchCall& call, const cupti::CallbackData& data) {
  const std::shared_ptr<Function> function = function_of(call, data);
  if (!function) return;
  const Plan& plan = function->plan;
  const SharedCounters& counters = connection_.counters();
  ++counters[plan.launch_counter];
  if (!plan.is_matched) return;

  std::vector<Suspicion> fresh;
  const auto suspect = [&](Suspicion suspicion) {
    if (counters[plan.counter_of(suspicion)]++ == 0) fresh.push_back(suspicion);
  };
  const GivenArguments arguments(call, plan);
  if (plan.is_checked && arguments.has_wrong_size()) suspect({Fault::buffer_size});
  if (plan.needs_shared && call.config.shared == 0) suspect({Fault::shared_missing});
  // A node is made cooperative by a later call.
  if (plan.needs_cooperation && !call.config.cooperative && !call.is_graph_node) suspect({Fault::cooperation_missing});

  // Reading with care takes system calls, so it is done until it has worked once, and for each launch that is shown.
  const bool is_shown = connection_.welcome().wants_every_launch;
  std::optional<LaunchMessage> message;
  if (is_shown || !function->has_been_read) {
    message = message_of(call, plan);
    function->has_been_read = message->given_slots == plan.slots.size();
    if (message->given_slots != plan.slots.size() && !arguments.has_wrong_size()) suspect({Fault::unreadable_argument});
  }
  for (std::uint32_t i = 0; i < plan.checks.size(); ++i) {
    const ValueCheck& check = plan.checks[i];
    const void* argument = message && check.param >= message->given_slots ? nullptr : arguments.at(check.param);
    if (argument == nullptr) continue;
    const Fault fault = fault_in(check, check.value_in(argument),
                                 {addresses_, data.context_number, call.config.stream, call.is_graph_node});
    if (fault != Fault::none) suspect({fault, i});
  }
  if (!is_shown && fresh.empty()) [[likely]] {
    return;
  }
  if (!message) message = message_of(call, plan);
  message->suspicions = std::move(fresh);
  connection_.ask(Topic::launch, std::move(*message));
}

void Tracer::report_refusal(const LaunchCall& call, const cupti::CallbackData& data) {
  const std::shared_ptr<Function> function = function_of(call, data);
  if (!function || !function->plan.is_matched) return;
  const Plan& plan = function->plan;
  LaunchMessage message = message_of(call, plan);
  // These have been reported.
  if (plan.is_checked && (GivenArguments(call, plan).has_wrong_size() || message.given_slots != plan.slots.size()))
    return;
  message.refusal = cuda::to_string(*data.result);
  connection_.ask(Topic::launch, std::move(message));
}

void Tracer::forget(Handle handle) {
  const std::scoped_lock lock(mutex_);
  for (const Handle gone : code_.unload(handle))
    functions_.erase(functions_.lower_bound({gone, 0}), functions_.upper_bound({gone, UINT32_MAX}));
  // Any of these may belong to the handle.
  for (const auto& key : without_code_) functions_.erase(key);
  without_code_.clear();
}

// Null where the driver will refuse the handle.
std::shared_ptr<Tracer::Function> Tracer::function_of(const LaunchCall& call, const cupti::CallbackData& data) {
  const std::pair<Handle, std::uint32_t> key{call.function, data.context_number};
  {
    const std::shared_lock lock(mutex_);
    if (const auto known = functions_.find(key); known != functions_.end()) return known->second;
  }
  if (call.function == nullptr) return nullptr;
  // The driver may load code meanwhile, and call back.
  FunctionMessage message = ask_driver(call.function, call.is_graph_node ? nullptr : data.symbol);
  const std::scoped_lock lock(mutex_);
  if (message.symbol.empty()) message.symbol = code_.symbol_of(call.function);
  if (message.symbol.empty()) return nullptr;
  message.codes = code_.codes_of(call.function);
  const auto function = std::make_shared<Function>();
  if (message.codes.empty()) without_code_.push_back(key);
  const std::string answer = connection_.ask(Topic::function, std::move(message));
  std::string_view rest = answer;
  function->plan = decode<Plan>(rest);
  return functions_[key] = function;
}

FunctionMessage Tracer::ask_driver(CUfunc_st* function, const char* symbol) {
  const cuda::Api& api = cuda::api();
  const auto answers = [](auto* call, auto... arguments) {
    return call != nullptr && call(arguments...) == cuda::success;
  };
  const bool is_kernel = !answers(api.function_name, &symbol, function) && answers(api.kernel_name, &symbol, function);
  FunctionMessage message;
  message.symbol = symbol != nullptr ? symbol : "";
  message.gpu = driver::current_gpu();

  void* whole = nullptr;
  if (answers(is_kernel ? api.kernel_library : api.function_module, &whole, function)) {
    change_code([&](LoadedCode& code) {
      if (!code.is_known(function)) code.add_part(function, whole, message.symbol);
    });
  }
  const auto param_info = is_kernel ? api.kernel_param_info : api.param_info;
  for (cuda::Result result = cuda::success; param_info != nullptr && result == cuda::success;) {
    std::size_t offset = 0;
    std::size_t size = 0;
    result = param_info(function, message.slots.size(), &offset, &size);
    if (result == cuda::success)
      message.slots.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size)});
    message.has_slots = result == cuda::invalid_value;
  }
  return message;
}

}  // namespace ptxsig::tracing
