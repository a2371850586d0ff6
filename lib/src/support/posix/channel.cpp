#include "support/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <random>

#include "ptxsig/error.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

constexpr std::size_t counter_bytes = SharedCounters::capacity * sizeof(std::uint64_t);

template <class Result>
Result checked(Result result, std::string_view action) {
  if (result < 0) throw_system_error(action, "");
  return result;
}

template <class Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

// A program that has closed its standard streams would otherwise print into the descriptor.
int above_standard_streams(int descriptor) {
  const Descriptor first(checked(descriptor, "open a channel"));
  return checked(::fcntl(first.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "open a channel");
}

int new_socket() { return above_standard_streams(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)); }

int new_counter_file() {
  const int file = above_standard_streams(::memfd_create("counters", MFD_CLOEXEC));
  checked(::ftruncate(file, counter_bytes), "share counters");
  return file;
}

// A path that starts with NUL is in Linux's abstract namespace.
sockaddr_un address_of(const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return address;
}

std::uint64_t inode_of(int descriptor) {
  struct stat status{};
  return ::fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = uninterrupted([&] { return ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL); });
    if (sent < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

bool receive_all(int socket, std::span<char> bytes) {
  while (!bytes.empty()) {
    const ssize_t received = uninterrupted([&] { return ::recv(socket, bytes.data(), bytes.size(), MSG_WAITALL); });
    if (received <= 0) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(received));
  }
  return true;
}

// One byte, with a descriptor attached.
struct DescriptorMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{nullptr, 0, &data, 1, control.data(), control.size(), 0};
};

}  // namespace

SharedCounters::SharedCounters() : SharedCounters(new_counter_file()) {}

SharedCounters::SharedCounters(int descriptor)
    : file_(descriptor),
      values_(static_cast<std::uint64_t*>(
          ::mmap(nullptr, counter_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, descriptor, 0))) {
  if (values_ == MAP_FAILED) throw_system_error("share counters", "");
  ::madvise(values_, counter_bytes, MADV_DONTDUMP);
}

SharedCounters::~SharedCounters() { ::munmap(values_, counter_bytes); }

Channel::Channel(int descriptor)
    : socket_(descriptor), inode_(inode_of(descriptor)), process_(static_cast<std::uint32_t>(::getpid())) {}

Channel::Channel(const std::string& name) : Channel(new_socket()) {
  const sockaddr_un address = address_of(name);
  const auto* any_address = reinterpret_cast<const sockaddr*>(&address);
  checked(uninterrupted([&] { return ::connect(socket_.get(), any_address, sizeof address); }), "connect");
}

// A host program may fork, or close descriptors that are not its own and get the number again for something else.
bool Channel::is_own() const noexcept {
  return inode_of(socket_.get()) == inode_ && static_cast<std::uint32_t>(::getpid()) == process_;
}

bool Channel::try_send(std::string_view message) const {
  const std::uint64_t size = message.size();
  std::string framed(reinterpret_cast<const char*>(&size), sizeof size);
  return is_own() && send_all(socket_.get(), framed.append(message));
}

void Channel::send(std::string_view message) const {
  if (!try_send(message)) throw Error(ErrorCode::io, "the channel was closed");
}

std::optional<std::string> Channel::receive() const {
  std::uint64_t size = 0;
  if (!receive_all(socket_.get(), {reinterpret_cast<char*>(&size), sizeof size})) return std::nullopt;
  std::string message(size, '\0');
  return receive_all(socket_.get(), message) ? std::optional(std::move(message)) : std::nullopt;
}

void Channel::send(const SharedCounters& counters) const {
  DescriptorMessage message;
  cmsghdr* attached = CMSG_FIRSTHDR(&message.header);
  attached->cmsg_len = CMSG_LEN(sizeof(int));
  attached->cmsg_level = SOL_SOCKET;
  attached->cmsg_type = SCM_RIGHTS;
  const int file = counters.file_.get();
  std::memcpy(CMSG_DATA(attached), &file, sizeof file);
  checked(uninterrupted([&] { return ::sendmsg(socket_.get(), &message.header, MSG_NOSIGNAL); }), "share counters");
}

std::unique_ptr<SharedCounters> Channel::receive_counters() const {
  DescriptorMessage message;
  checked(uninterrupted([&] { return ::recvmsg(socket_.get(), &message.header, MSG_CMSG_CLOEXEC); }), "share counters");
  const cmsghdr* attached = CMSG_FIRSTHDR(&message.header);
  if (attached == nullptr) throw Error(ErrorCode::io, "no counters came");
  int file = -1;
  std::memcpy(&file, CMSG_DATA(attached), sizeof file);
  return std::make_unique<SharedCounters>(above_standard_streams(file));
}

void Channel::close() const noexcept { ::shutdown(socket_.get(), SHUT_RDWR); }

bool Channel::is_open() const noexcept {
  pollfd hang_up{socket_.get(), POLLRDHUP, 0};
  return ::poll(&hang_up, 1, 0) == 0;
}

std::optional<std::uint32_t> Channel::peer_process() const {
  ucred peer{};
  socklen_t size = sizeof peer;
  checked(::getsockopt(socket_.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size), "identify a process");
  return peer.uid == ::geteuid() ? std::optional(static_cast<std::uint32_t>(peer.pid)) : std::nullopt;
}

Listener::Listener() : name_(fmt::format("ptxsig-{}-{:x}", ::getpid(), std::random_device()())), socket_(new_socket()) {
  const sockaddr_un address = address_of(name_);
  checked(::bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "listen");
  checked(::listen(socket_.get(), SOMAXCONN), "listen");
}

std::unique_ptr<Channel> Listener::accept() const {
  const int connection = uninterrupted([&] { return ::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC); });
  return connection < 0 ? nullptr : std::make_unique<Channel>(connection);
}

void Listener::stop() const noexcept { ::shutdown(socket_.get(), SHUT_RDWR); }

}  // namespace ptxsig
