#pragma once

#include <mutex>

#include "ptxsig/error.hpp"
#include "signature/selection.hpp"
#include "support/file.hpp"

// Unpacks and reads the images of containers, on all cores.
namespace ptxsig {

// One file on its way to being a Module.
struct Loading {
  std::string name{};
  FileContent content{};
  std::vector<binary::PackedImage> packed{};
  ImageSelection selection{};
  std::vector<std::vector<Image>> images{};  // For each packed image, or for the file itself.
  bool has_code = true;
};

void unpack_selected(std::span<Loading> inputs, const LoadOptions& options);

// The readers of binary formats do not know what they are reading from, nor that it changed under them.
template <class Read>
auto reading(const FileContent& file, const std::string& name, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    file.require_unchanged();
    if (!error.location().file.empty()) throw;
    throw Error(error.code(), error.what(), {name});
  }
}

class Progress {
 public:
  Progress(const LoadOptions& options, std::size_t total) : report_(options.progress), total_(total) {}

  void step() {
    if (!report_) return;
    const std::scoped_lock lock(mutex_);
    report_(++done_, total_);
  }

 private:
  const std::function<void(std::size_t, std::size_t)>& report_;
  std::size_t total_;
  std::size_t done_ = 0;
  std::mutex mutex_;
};

}  // namespace ptxsig
