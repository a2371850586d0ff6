#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "ptxsig/export.hpp"

// For front ends that go through many kernels on all cores, as the library does.
namespace ptxsig {

/// The most threads that `parallel_for` uses.
PTXSIG_API std::size_t worker_count();

/// Runs job(index, worker) for each index below `count`, starting them in order. `worker` is below worker_count() and
/// belongs to one thread. Of several failures, the one with the lowest index is rethrown, as in a plain loop.
/// A loop inside another gets only the cores that are free.
PTXSIG_API void parallel_for(std::size_t count, const std::function<void(std::size_t index, std::size_t worker)>& job);

/// Like `parallel_for`, but hands what each job returns to `consume`, one at a time and in order. A worker's result
/// must stay valid until its next job, so no more are in memory than there are workers.
PTXSIG_API void parallel_in_order(std::size_t count,
                                  const std::function<std::string_view(std::size_t index, std::size_t worker)>& job,
                                  const std::function<void(std::string_view)>& consume);

}  // namespace ptxsig
