#pragma once

#include <optional>

#include "ptxsig/image.hpp"

// Architectures and versions, and which code runs where.
namespace ptxsig {

std::optional<Arch> try_parse_arch(std::string_view text) noexcept;
std::optional<Version> try_parse_version(std::string_view text) noexcept;

// What an image is built for.
struct Code {
  ImageKind kind = ImageKind::ptx;
  Arch target;

  [[nodiscard]] bool runs_on(Arch gpu) const noexcept;
  [[nodiscard]] std::string name() const;
  friend auto operator<=>(const Code&, const Code&) = default;
};

inline Code code_of(const Image& image) noexcept { return {image.kind, image.target}; }

// Whether the driver, able to load both, takes `a` over `b`: a cubin over PTX, then the closest architecture.
inline bool is_preferred(const Image& a, const Image& b) noexcept { return code_of(a) > code_of(b); }

}  // namespace ptxsig
