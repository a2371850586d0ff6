#pragma once

#include "support/text.hpp"

// The log that `log_to` turns on.
namespace ptxsig {

bool log_is_on() noexcept;
void write_log(std::string_view message);

template <class... Ts>
void log_step(fmt::format_string<const Ts&...> pattern, const Ts&... arguments) {
  if (log_is_on()) write_log(fmt::format(pattern, arguments...));
}

}  // namespace ptxsig
