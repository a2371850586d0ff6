#include "connection.hpp"

namespace ptxsig::tracing {

Connection::Connection(const std::string& listener) : channel_(listener) {
  if (!channel_.peer_process()) throw Error(ErrorCode::io, "the session is another user's");
  const std::string first = next_message();
  std::string_view rest = first;
  welcome_ = decode<Welcome>(rest);
  counters_ = channel_.receive_counters();
}

std::string Connection::next_message() {
  std::optional<std::string> message = channel_.receive();
  if (!message) throw Error(ErrorCode::io, "the session has ended");
  return std::move(*message);
}

}  // namespace ptxsig::tracing
