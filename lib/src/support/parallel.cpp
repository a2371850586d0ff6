#include "ptxsig/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace ptxsig {

namespace {

// Helpers at work in all loops. A caller that only waits for its own takes one off, which frees its core for another.
std::atomic<std::ptrdiff_t> busy_helpers{0};

bool reserve_helper() {
  if (std::cmp_less(++busy_helpers, worker_count())) return true;
  --busy_helpers;
  return false;
}

}  // namespace

void parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& job) {
  std::atomic<std::size_t> next{0};
  std::mutex mutex;
  std::size_t failed_index = count;
  std::exception_ptr failure;

  const auto work = [&](std::size_t worker) {
    for (std::size_t index = 0; (index = next++) < count;) {
      try {
        job(index, worker);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (index < failed_index) {
          failed_index = index;
          failure = std::current_exception();
        }
      }
    }
  };

  {
    std::vector<std::jthread> helpers;
    try {
      for (std::size_t worker = 1; worker < count && worker < worker_count() && reserve_helper(); ++worker) {
        helpers.emplace_back([&work, worker] {
          work(worker);
          --busy_helpers;
        });
      }
    } catch (const std::exception&) {
      --busy_helpers;  // The threads that did start do all the work.
    }
    work(0);
    if (!helpers.empty()) {
      --busy_helpers;
      helpers.clear();
      ++busy_helpers;
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_in_order(std::size_t count, const std::function<std::string_view(std::size_t, std::size_t)>& job,
                       const std::function<void(std::string_view)>& consume) {
  std::mutex mutex;
  std::condition_variable changed;
  std::size_t turn = 0;
  std::size_t failed_at = count;
  parallel_for(count, [&](std::size_t index, std::size_t worker) {
    try {
      const std::string_view result = job(index, worker);
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return turn == index || index > failed_at; });
      if (index > failed_at) return;
      consume(result);
      ++turn;
    } catch (...) {
      const std::scoped_lock lock(mutex);
      failed_at = std::min(failed_at, index);
      changed.notify_all();
      throw;
    }
    changed.notify_all();
  });
}

}  // namespace ptxsig
