#include "fuzz/targets.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "formats/binary/fatbin.hpp"
#include "formats/binary/read.hpp"
#include "formats/ptx/skipper.hpp"
#include "ptxsig/ptxsig.hpp"
#include "support/plain_skipper.hpp"
#include "support/ptx_outline.hpp"
#include "support/text.hpp"
#include "types/demangle.hpp"
#include "types/stable_name.hpp"

namespace ptxsig::test {
namespace {

void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

void spell(const Findings& findings) {
  for (const Finding& finding : findings)
    require(!contains(to_string(finding), "\x1b"), "findings have no control characters");
}

void require_equals_its_lock(const Contract& contract) {
  const std::string text = contract.lock_text();
  try {
    const Contract stored = Contract::parse(text, "lock");
    require(stored.lock_text() == text, "a lock file holds the whole contract");
    for (const Findings& findings : {stored.diff(contract), contract.diff(stored)}) {
      spell(findings);
      const auto is_change = [](const Finding& f) {
        return f.rule != Rule::not_checked && f.rule != Rule::image_unread && f.rule != Rule::param_virtual;
      };
      require(std::ranges::none_of(findings, is_change), "a contract does not differ from its own lock file");
    }
  } catch (const Error&) {
    require(false, "a lock file that was just written can be read and compared");
  }
}

// A value of the type's shape, as far as `budget` lasts.
Value ones_for(const Type& type, std::size_t& budget) {
  if (budget == 0 || (type.kind != Kind::array && type.fields.empty())) return 1;
  Value::List items;
  const std::uint64_t count = type.kind == Kind::array ? type.count : type.fields.size();
  for (std::size_t i = 0; i < count && budget != 0 && (i == 0 || type.role != Role::union_type); ++i)
    items.push_back(ones_for(type.kind == Kind::array ? *type.element : *type.fields[i].type, --budget));
  return items;
}

void try_packing(Arguments& arguments, std::size_t index) {
  std::size_t budget = 1000;
  try {
    arguments.set(index, ones_for(*arguments.kernel().params()[index].type, budget));
  } catch (const Error& error) {
    require(error.code() == ErrorCode::value || error.code() == ErrorCode::unknown_type,
            "a type takes a value or refuses it");
  }
}

// Everything that the commands do with a module.
void use(std::string_view bytes) {
  const Module module = Module::borrow({bytes, nullptr});
  spell(lint({&module, 1}, {.cuda = {12, 4}, .gpus = {{90}}, .link = true}));
  spell(lint({&module, 1}, {.gpus = {{87}, {120}}, .no_jit = true}));
  static_cast<void>(summarize({&module, 1}));
  if (module.kernel_count() != 0 && module.kernel_count() < 8)
    static_cast<void>(bindings({{module}, {}, {}}, {}, {static_cast<Language>(bytes.size() % 5)}));
  require_equals_its_lock(Contract::of({&module, 1}));
  const Module part = Module::borrow({bytes, nullptr}, "part", load_options_for({.kernel = "k", .gpu = {90}}));
  require(part.compiled_for({}).kernel_count() == module.kernel_count(),
          "what was left out for a GPU can be read again");
  static const Prototype prototype = Prototype::parse("float*, int, float4");
  for (std::size_t i = 0; i < std::min<std::size_t>(module.kernel_count(), 4); ++i) {
    const Kernel kernel = module.kernel_at(i).on({90});
    require(!module.find(kernel.symbol()).empty() || kernel.symbol().find_first_of(");@") != std::string::npos,
            "a kernel is found by its symbol");
    spell(kernel.check(prototype));
    spell(check_launch(kernel, {.grid = Dim3(3), .block = Dim3(64)}));
    if (kernel.signature().size > 65536U) continue;
    Arguments arguments(kernel);
    for (std::size_t n = 0; n < arguments.size(); ++n)
      arguments.set_bytes(n, std::vector<std::byte>(kernel.params()[n].size));
    static_cast<void>(arguments.params());
    for (std::size_t n = 0; n < arguments.size(); ++n) {
      if (kernel.params()[n].type->is_defined) try_packing(arguments, n);
    }
  }
}

void ptx(std::string_view input) {
  if (const std::size_t open = input.find('{'); open != std::string_view::npos) {
    const char* const last = input.data() + input.size();
    for (const ptx::Skipper& skipper : ptx::available_skippers()) {
      require(skipper.skip(input.data() + open, last) == plain_skip(input.data() + open, last), "the skippers agree");
      const std::string_view rest = input.substr(open + 1);
      const std::string_view text = rest.substr(rest.size() / 2, 3);
      require(text.empty() || skipper.find(rest.data(), last, text, false) == rest.data() + rest.find(text),
              "they find it");
      require(skipper.find(rest.data(), last, ".shared", true) ==
                  ptx::available_skippers().back().find(rest.data(), last, ".shared", true),
              "they find the same word");
    }
  }
  const std::size_t piece_size = 16 + input.size() % 200;
  const std::string whole = outline_of_ptx(input, ptx::Reader::usual_piece_size, false);
  require(outline_of_ptx(input, piece_size, false) == whole, "pieces give what the whole does");
  require(outline_of_ptx(input, piece_size, true) == whole, "a stream gives what the whole does");
  use(input);
}

void body(std::string_view input) {
  use(".version 8.7\n.target sm_80\n.address_size 64\n"
      ".func f(.param .b64 f_param_0) { ld.param.u64 %rd1, [f_param_0]; atom.add.f32 %f1, [%rd1], %f2; }\n"
      ".entry k(.param .u64 k_param_0, .param .b32 k_param_1, .param .align 8 .b8 k_param_2[16]) {" +
      std::string(input) + '}');
}

// Two bytes with the size of .debug_abbrev, that section, and .debug_info. The kernels are those of dwarf_seed.cu.
void dwarf(std::string_view input) {
  if (input.size() < 2) return;
  const std::size_t split = std::min<std::size_t>(binary::read<std::uint16_t>(input, 0, "") + 2, input.size());
  const auto section = [](std::string_view name, std::string_view bytes) {
    const auto number = [](char byte) { return fmt::format(".b8 {}\n", static_cast<unsigned char>(byte)); };
    return fmt::format(".section {} {{\n{}}}\n", name, joined(bytes, "", number));
  };
  use(".version 8.7\n.target sm_80, debug\n.address_size 64\n.const .align 8 .b8 settings[32];\n"
      ".entry k(.param .u64 a, .param .align 8 .b8 b[32], .param .u8 c) {}\n"
      ".entry _Z1jP3Box4Edge(.param .u64 a, .param .u32 b) {}\n" +
      section(".debug_abbrev", input.substr(2, split - 2)) + section(".debug_info", input.substr(split)));
}

void cubin(std::string_view input) {
  if (input.starts_with("\177ELF")) use(input);
}

void fatbin(std::string_view input) {
  if (input.starts_with(binary::fatbin_magic) || input.starts_with("!<arch>") || input.starts_with("\177ELF"))
    use(input);
}

void zip(std::string_view input) {
  if (input.starts_with("PK")) use(input);
}

// A Windows program, or else the data of an object file, in which any code may be embedded.
void program(std::string_view input) {
  use(input.starts_with("MZ") ? std::string(input) : "\x64\x86" + std::string(18, '\0') + std::string(input));
}

const Module& sample() {
  static const Module module = Module::parse(
      ".version 8.0\n.target sm_80\n.address_size 64\n.entry plain(.param .u64 a, .param .b32 b, .param .align 16 .b8 "
      "c[16]) {}\n"
      ".entry _ZN2ns1kIfLi4EEEvPKT_3BoxIS1_E6float4(.param .u64 a, .param .align 4 .b8 b[8], .param .align 16 .b8 "
      "c[16]) {}");
  return module;
}

void prototype(std::string_view input) {
  static_cast<void>(sample().find(input));
  const Prototype parsed = Prototype::parse(input, input.size() % 2 == 0 ? Host::linux_gnu : Host::windows);
  for (const Kernel& kernel : sample().kernels()) spell(kernel.check(parsed));
  static_cast<void>(Arguments(sample().kernel(parsed).with(parsed)));
}

void symbol(std::string_view input) {
  require(source_name(input).size() <= std::max(limits::demangled_length, input.size()), "names stay within the limit");
  static_cast<void>(cxx::demangle(input));
  static_cast<void>(cxx::base_name(input));
  static_cast<void>(cxx::stable_symbol(input));
  static_cast<void>(cxx::pairing_name(cxx::stable_declaration(input)));
  static_cast<void>(cxx::pairing_name(input));
  static_cast<void>(cxx::demangle_type(input));
  static_cast<void>(sample().find(source_name(input)));
}

void value(std::string_view input) {
  static const Kernel kernel =
      Module::parse(
          ".version 8.0\n.entry _Z1kbhxnfd6__half13__nv_fp8_e4m36short3Pv(.param .u8 a, .param .u8 b, .param .u64 c, "
          ".param .b8 d[16], .param .f32 e, .param .f64 f, .param .b8 g[2], .param .b8 h[1], .param .b8 i[6], .param "
          ".u64 j) {}")
          .kernel();
  const Value parsed = Value::parse(input);
  Arguments arguments(kernel);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    try {
      arguments.set(i, parsed);
    } catch (const Error& error) {
      require(error.code() == ErrorCode::value, "a known type takes a value or refuses it");
    }
  }
}

void lock(std::string_view input) {
  static const Contract other = Contract::of({&sample(), 1});
  const Contract contract = Contract::parse(input, "lock");
  require_equals_its_lock(Contract::parse(contract.lock_text(), "lock"));
  spell(contract.diff(contract));
  spell(contract.diff(other));
}

constexpr auto targets = std::to_array<FuzzTarget>({{"ptx", ptx},
                                                    {"body", body},
                                                    {"dwarf", dwarf},
                                                    {"prototype", prototype},
                                                    {"symbol", symbol},
                                                    {"value", value},
                                                    {"fatbin", fatbin},
                                                    {"cubin", cubin},
                                                    {"zip", zip},
                                                    {"program", program},
                                                    {"lock", lock}});

}  // namespace

std::span<const FuzzTarget> fuzz_targets() { return targets; }

void run_fuzz_target(std::string_view name, std::string_view input) {
  const auto* target = std::ranges::find(targets, name, &FuzzTarget::name);
  require(target != targets.end(), "the target exists");
  try {
    target->run(input);
  } catch (const Error& error) {
    require(*error.what() != '\0', "an error has a message");
  }
}

}  // namespace ptxsig::test
