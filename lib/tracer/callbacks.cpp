#include "callbacks.hpp"

// Reads the arguments of the driver's functions that load code and launch it.
namespace ptxsig::tracing {
namespace {

namespace cuda = driver::cuda;
using cupti::CallbackData;

template <class Arguments>
const Arguments& arguments_of(const CallbackData& data) {
  return *static_cast<const Arguments*>(data.arguments);
}

bool has_succeeded(const CallbackData& data) { return data.site != cupti::on_entry && *data.result == cuda::success; }

void take(Tracer& tracer, const LaunchCall& call, const CallbackData& data) {
  if (data.site == cupti::on_entry) {
    tracer.check(call, data);
  } else if (*data.result != cuda::success) [[unlikely]] {
    tracer.report_refusal(call, data);
  }
}

// In the calls for per-thread default streams, null stands for CU_STREAM_PER_THREAD.
template <bool is_per_thread>
CUstream_st* stream_meant(CUstream_st* stream) {
  return is_per_thread && stream == nullptr ? reinterpret_cast<CUstream_st*>(2) : stream;
}

template <bool is_per_thread>
LaunchCall call_of(const cupti::Launch& launch, bool is_cooperative, void** extra) {
  const LaunchConfig config{launch.grid, launch.block,  launch.shared, stream_meant<is_per_thread>(launch.stream),
                            {},          is_cooperative};
  return {launch.function, config, launch.params, extra};
}

template <bool is_per_thread>
void on_launch(Tracer& tracer, const CallbackData& data) {
  const auto& [launch, extra] = arguments_of<cupti::PlainLaunch>(data);
  take(tracer, call_of<is_per_thread>(launch, false, extra), data);
}

template <bool is_per_thread>
void on_cooperative_launch(Tracer& tracer, const CallbackData& data) {
  take(tracer, call_of<is_per_thread>(arguments_of<cupti::Launch>(data), true, nullptr), data);
}

void on_multi_device_launch(Tracer& tracer, const CallbackData& data) {
  const auto& [launches, count] = arguments_of<cupti::MultiDeviceLaunch>(data);
  for (const cupti::Launch& launch : std::span(launches, launches != nullptr ? count : 0)) {
    cuda::Context context = nullptr;
    if (cuda::api().stream_context(launch.stream, &context) != cuda::success) continue;
    const cuda::ContextScope scope(context);
    take(tracer, call_of<false>(launch, true, nullptr), data);
  }
}

template <bool is_per_thread>
void on_extended_launch(Tracer& tracer, const CallbackData& data) {
  const auto& [given, function, params, extra] = arguments_of<cupti::LaunchEx>(data);
  if (given == nullptr) return;
  LaunchConfig config{given->grid, given->block, given->shared, stream_meant<is_per_thread>(given->stream)};
  for (const auto& [id, value] :
       std::span(given->attributes, given->attributes != nullptr ? given->attribute_count : 0)) {
    if (id == cuda::launch_cooperative) config.cooperative = value[0] != 0;
    if (id == cuda::launch_cluster_dimension && value[0] != 0) config.cluster = Dim3(value[0], value[1], value[2]);
  }
  take(tracer, {function, config, params, extra}, data);
}

LaunchCall call_of(const cupti::KernelNode& node) {
  return {node.function, {node.grid, node.block, node.shared}, node.params, node.extra, true};
}

LaunchCall call_of(const cupti::KernelNodeV2& given) {
  LaunchCall call = call_of(given.node);
  if (call.function == nullptr) call.function = given.kernel;
  return call;
}

LaunchCall call_of(const cupti::AnyNode& node) {
  return node.type == cupti::AnyNode::kernel_type ? call_of(node.kernel) : LaunchCall{};
}

// `place` is that of the node among the call's arguments, all of which have the size of a pointer.
template <class Node, std::size_t place>
void on_node(Tracer& tracer, const CallbackData& data) {
  const Node* node = arguments_of<std::array<const Node*, place + 1>>(data)[place];
  if (node != nullptr) take(tracer, call_of(*node), data);
}

template <Counter counter>
void on_counted_call(Tracer& tracer, const CallbackData& data) {
  if (has_succeeded(data)) tracer.count(counter);
}

template <bool is_file>
void on_load(Tracer& tracer, const CallbackData& data) {
  if (!has_succeeded(data)) return;
  const auto& load = arguments_of<cupti::Load>(data);
  tracer.forget(*load.loaded);
  tracer.change_code([&](LoadedCode& code) {
    if (is_file) return code.load_file(*load.loaded, load.code_or_path);
    code.load(*load.loaded, load.code_or_path);
  });
}

// On entry, since another thread may get the same handle before this call returns.
void on_unload(Tracer& tracer, const CallbackData& data) {
  if (data.site == cupti::on_entry) tracer.forget(arguments_of<Handle>(data));
  tracer.forget_addresses();
}

template <bool has_symbol>
void on_get_part(Tracer& tracer, const CallbackData& data) {
  if (!has_succeeded(data)) return;
  const auto& get = arguments_of<cupti::GetPart>(data);
  tracer.change_code([&](LoadedCode& code) { code.add_part(*get.part, get.whole, has_symbol ? get.symbol : ""); });
}

template <bool is_file>
void on_link_add(Tracer& tracer, const CallbackData& data) {
  if (!has_succeeded(data)) return;
  const auto& add = arguments_of<cupti::LinkAdd>(data);
  tracer.change_code([&](LoadedCode& code) {
    if (is_file) return code.add_file_to_link(add.link, add.code_or_path);
    code.add_to_link(add.link, {add.code_or_path, add.size});
  });
}

void on_link_complete(Tracer& tracer, const CallbackData& data) {
  const auto& complete = arguments_of<cupti::LinkComplete>(data);
  if (has_succeeded(data) && complete.cubin != nullptr)
    tracer.change_code([&](LoadedCode& code) { code.complete_link(complete.link, *complete.cubin); });
}

constexpr auto table = std::to_array<Handler>({
    {cupti::launch_kernel, on_launch<false>},
    {cupti::launch_kernel_ex, on_extended_launch<false>},
    {cupti::launch_kernel_per_thread, on_launch<true>},
    {cupti::launch_kernel_ex_per_thread, on_extended_launch<true>},
    {cupti::launch_cooperative, on_cooperative_launch<false>},
    {cupti::launch_cooperative_per_thread, on_cooperative_launch<true>},
    {cupti::launch_cooperative_multi_device, on_multi_device_launch},
    {cupti::launch, on_counted_call<legacy_launches>},
    {cupti::launch_grid, on_counted_call<legacy_launches>},
    {cupti::launch_grid_async, on_counted_call<legacy_launches>},
    {cupti::graph_launch, on_counted_call<graph_launches>},
    {cupti::graph_launch_per_thread, on_counted_call<graph_launches>},
    {cupti::graph_add_kernel_node, on_node<cupti::KernelNode, 4>},
    {cupti::graph_add_kernel_node_v2, on_node<cupti::KernelNodeV2, 4>},
    {cupti::graph_add_node, on_node<cupti::AnyNode, 4>},
    {cupti::graph_add_node_v2, on_node<cupti::AnyNode, 5>},
    {cupti::graph_set_kernel_node, on_node<cupti::KernelNode, 1>},
    {cupti::graph_set_kernel_node_v2, on_node<cupti::KernelNodeV2, 1>},
    {cupti::graph_set_node, on_node<cupti::AnyNode, 1>},
    {cupti::graph_exec_set_kernel_node, on_node<cupti::KernelNode, 2>},
    {cupti::graph_exec_set_kernel_node_v2, on_node<cupti::KernelNodeV2, 2>},
    {cupti::graph_exec_set_node, on_node<cupti::AnyNode, 2>},
    {cupti::module_load, on_load<true>},
    {cupti::module_load_data, on_load<false>},
    {cupti::module_load_data_ex, on_load<false>},
    {cupti::module_load_fat_binary, on_load<false>},
    {cupti::library_load_data, on_load<false>},
    {cupti::library_load_from_file, on_load<true>},
    {cupti::module_unload, on_unload},
    {cupti::library_unload, on_unload},
    {cupti::module_get_function, on_get_part<true>},
    {cupti::library_get_kernel, on_get_part<true>},
    {cupti::library_get_module, on_get_part<false>},
    {cupti::kernel_get_function, on_get_part<false>},
    {cupti::link_add_data, on_link_add<false>},
    {cupti::link_add_file, on_link_add<true>},
    {cupti::link_complete, on_link_complete},
    {cupti::link_destroy, on_unload},
});

}  // namespace

std::span<const Handler> handlers() { return table; }

}  // namespace ptxsig::tracing
