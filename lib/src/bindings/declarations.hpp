#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "checks/interface.hpp"

// What bindings declare, in terms that all the languages have. Each name is made of letters, digits and underscores,
// and differs from the others of its scope in more than case and underscores.
namespace ptxsig::generated {

enum class Scalar : std::uint8_t { boolean, character, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64 };

struct Declaration;

// A type, where it is used.
struct Use {
  enum class Form : std::uint8_t { scalar, pointer, array, declared };

  Form form = Form::scalar;
  Scalar scalar = Scalar::u8;
  std::shared_ptr<const Use> element{};  // Null for a pointer to anything.
  bool is_const = false;                 // What a pointer points to.
  std::uint64_t count = 0;
  const Declaration* declaration = nullptr;
};

struct Member {
  std::string name;
  Use type;
  std::uint64_t offset = 0;
  std::string comment{};
  bool is_padding = false;
  bool holds_accessors = false;  // It is the bytes of fields that have them.
};

// A field that not every language can declare: a bit-field, or one that packing leaves misaligned. Its bytes are a
// member, and two functions get and set it.
struct Accessor {
  std::string name;
  Use type;
  std::uint64_t offset = 0;
  std::uint32_t bit_offset = 0;
  std::uint32_t bit_width = 0;  // 0 unless it is a bit-field.
  bool is_signed = false;

  [[nodiscard]] std::uint64_t first_bit() const noexcept { return offset * 8 + bit_offset; }
};

struct Constant {
  std::string name;
  std::string value;
};

struct Declaration {
  // Of an incomplete one, only the name is known.
  enum class Form : std::uint8_t { structure, union_type, enumeration, incomplete };

  Form form = Form::structure;
  std::string name{};
  std::string comment{};
  std::uint64_t size = 0;
  std::uint32_t align = 1;
  std::vector<Member> members{};  // With the padding, they fill it.
  std::vector<Accessor> accessors{};
  Scalar underlying = Scalar::i32;
  std::vector<Constant> enumerators{};
};

struct KernelDeclaration {
  std::string name;  // With "_args" after it, it is free for a type.
  std::string symbol;
  std::string comment;
  std::string prototype;  // Its parameters, as C++ spells them.
  std::vector<Member> params;
  std::vector<Constant> bounds;  // "max_threads", "block_x", "cluster_x", ...
};

struct VariableDeclaration {
  std::string name;  // Free with "_type", "_symbol" and "_size" after it.
  std::string symbol;
  std::string comment;
  Use type;
  std::uint64_t size;
};

struct Declarations {
  std::deque<Declaration> owned;
  std::vector<const Declaration*> types;  // Each after those that it contains.
  std::vector<KernelDeclaration> kernels;
  std::vector<VariableDeclaration> variables;
  Findings doubts;

  [[nodiscard]] bool has_bit_fields() const;
};

Declarations declare(const Interface& interface);

std::uint32_t alignment_of(const Use& type);

Use bytes_of(std::uint64_t count);

}  // namespace ptxsig::generated
