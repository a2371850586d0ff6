#include "formats/ptx/uses.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "formats/ptx/instructions.hpp"
#include "formats/ptx/registers.hpp"

// One pass in the order of the text, in which a register holds what was last put into it. Compilers give each register
// one purpose, so ignoring branches loses facts where blocks are out of order, and makes up none.
namespace ptxsig::ptx {
namespace {

struct Content {
  enum class Kind : std::uint8_t {
    unknown,
    constant,
    number,         // No address: it comes from 32 bits, a product or a count.
    computed,       // A float from arithmetic.
    param_address,  // Of the parameter `source`, and not its value.
    scalar,         // The scalar `source`, unchanged.
    offset_scalar,  // That, plus something.
    loaded,         // What lies behind it. It has a format where the load names one.
    from_shared,
  };

  Kind kind = Kind::unknown;
  FloatFormat format = FloatFormat::none;
  std::uint8_t size = 0;
  bool is_address = false;
  std::uint32_t source = 0;
  std::uint32_t factor = 1;  // Divides a number, or the variable part of what was added to a scalar.

  [[nodiscard]] bool is_from_scalar() const noexcept { return kind == Kind::scalar || kind == Kind::offset_scalar; }
  [[nodiscard]] bool is_plain_number() const noexcept { return kind == Kind::constant || kind == Kind::number; }
  [[nodiscard]] std::uint32_t known_factor() const noexcept { return is_plain_number() ? factor : 1; }
  friend bool operator==(const Content&, const Content&) = default;
};

using Holds = Content::Kind;

// A factor that is too large to keep still has its powers of two.
std::uint32_t as_factor(std::uint64_t number) {
  constexpr std::uint64_t largest = 1U << 20U;
  return static_cast<std::uint32_t>(number <= largest ? number : std::gcd(number, largest));
}

std::uint8_t size_of(FloatFormat format) {
  if (format == FloatFormat::f64) return 8;
  return format == FloatFormat::f32 ? 4 : 2;
}

// What a kernel and the functions that it calls share.
struct Program {
  const Image& image;
  std::string_view text;
  std::uint8_t pointer_size;
  std::size_t bytes_left = std::size_t{64} << 10;  // For following calls, which keeps the time linear.
  std::unordered_map<std::string_view, std::vector<ScalarUse>> callees{};

  [[nodiscard]] std::string_view text_of(Extent extent) const {
    return text.substr(extent.begin, extent.end - extent.begin);
  }
};

class Flow {
 public:
  // A function's parameters are known only where they are named as compilers name them.
  Flow(Program& program, std::string_view symbol, std::span<const DeclaredParam> params, std::size_t depth)
      : program_(program),
        symbol_(symbol),
        params_(params),
        depth_(depth),
        uses_{std::vector<bool>(params.size()), {}} {
    for (std::uint32_t i = 0; i < params.size(); ++i) {
      if (!params[i].name.empty()) named_params_.emplace(params[i].name, i);
    }
  }

  BodyUses run(Extent body) && {
    for (InstructionReader reader(program_.text_of(body)); reader.next(now_);) {
      if (!now_.operands.empty()) step();
    }
    add_indirect_meanings();
    return std::move(uses_);
  }

 private:
  void add_indirect_meanings() {
    // A tile's load names its format, and all arithmetic on shared memory is in that format.
    for (const auto& [source, format] : staged_) {
      if (shared_.kind == Meaning::Kind::floating && shared_.format == format)
        uses_.scalars[source].pointee.add(shared_);
    }
  }

  void step() {
    switch (now_.opcode.operation) {
        // clang-format off
      case Operation::control: return;
      case Operation::load_param: return load_param();
      case Operation::store_param: return store_param();
      case Operation::load: return load();
      case Operation::store: return store();
      case Operation::load_shared: return give({Holds::from_shared, FloatFormat::none, now_.opcode.type.size});
      case Operation::store_shared: return store_shared();
      case Operation::atomic: return atomic();
      case Operation::call: return call();
      case Operation::move: return move();
      case Operation::to_address: return to_address();
      case Operation::convert: return convert();
      case Operation::select: return select();
      case Operation::add: return give(sum(source(1), source(2)));
      case Operation::subtract: return subtract();
      case Operation::multiply: return give(product());
      case Operation::multiply_add: return give(sum(product(), source(3)));
      case Operation::shift_left: return shift_left();
      case Operation::order: return order();
      case Operation::equality: return give({});
      case Operation::floating: return floating();
      case Operation::other: return other();
        // clang-format on
    }
  }

  [[nodiscard]] std::uint64_t position() const { return static_cast<std::uint64_t>(now_.start - program_.text.data()); }

  [[nodiscard]] Meaning float_here(FloatFormat format) const {
    return {Meaning::Kind::floating, format, size_of(format), position()};
  }

  std::optional<std::uint32_t> param_named(std::string_view name) {
    constexpr std::string_view infix = "_param_";
    constexpr std::string_view old_prefix = "__cudaparm_";
    std::optional<std::uint32_t> index;
    if (name.starts_with(old_prefix) && name.size() > old_prefix.size() + symbol_.size()) {
      name.remove_prefix(old_prefix.size() + symbol_.size() + 1);
    }
    if (const auto named = named_params_.find(name); named != named_params_.end()) {
      index = named->second;
    } else if (name.starts_with(symbol_) && name.substr(symbol_.size()).starts_with(infix)) {
      std::from_chars(name.data() + symbol_.size() + infix.size(), name.data() + name.size(), index.emplace());
    }
    if (index && *index < params_.size()) uses_.is_used[*index] = true;
    return depth_ > 0 || index < params_.size() ? index : std::nullopt;
  }

  Content content_of(const Operand& operand) {
    if (operand.name.empty())
      return {.kind = Holds::constant, .factor = as_factor(static_cast<std::uint64_t>(std::abs(operand.number)))};
    const Content& content = registers_.get(operand.name);
    if (content.kind != Holds::unknown || operand.name[0] == '%') return content;
    const auto param = param_named(operand.name);
    return param && operand.number == 0 ? Content{.kind = Holds::param_address, .source = *param} : Content{};
  }

  // For an instruction whose operands are single.
  Content source(std::size_t index) {
    return index < now_.operands.size() ? content_of(now_.operands[index]) : Content{};
  }

  void give(const Content& content) {
    for (const Operand& operand : now_.operands) {
      if (operand.place != 0 || operand.is_address) break;
      if (!operand.name.empty()) registers_.set(operand.name, content);
    }
  }

  void escape(const Content& content) {
    if (content.is_from_scalar()) uses_.scalars[content.source].escapes = true;
  }

  // Only an instruction that takes the whole value shows what it is.
  void take_as(const Content& content, Meaning::Kind kind, OperandType type) {
    if (content.kind == Holds::from_shared && kind == Meaning::Kind::floating) shared_.add(float_here(type.format));
    if ((content.kind != Holds::scalar && content.kind != Holds::loaded) || content.size != type.size) return;
    ScalarUse& use = uses_.scalars[content.source];
    const std::uint8_t size = kind == Meaning::Kind::floating ? size_of(type.format) : type.size;
    use.computes_with_elements = use.computes_with_elements || content.kind == Holds::loaded;
    Meaning& meaning = content.kind == Holds::loaded ? use.pointee : use.own;
    if (content.kind == Holds::loaded || size == use.size) meaning.add({kind, type.format, size, position()});
  }

  void take_as_integer(const Content& content) { take_as(content, Meaning::Kind::integer, now_.opcode.type); }

  void take_as_address(const Content& content) {
    if (content.kind == Holds::loaded) take_as(content, Meaning::Kind::address, {program_.pointer_size});
    if (!content.is_from_scalar()) return;
    uses_.scalars[content.source].own.add(
        {Meaning::Kind::address, FloatFormat::none, program_.pointer_size, position()});
  }

  // The use of the scalar that an access goes through; null for any other address.
  ScalarUse* access() {
    const auto operand = std::ranges::find_if(now_.operands, &Operand::is_address);
    const Content address = operand != now_.operands.end() ? content_of(*operand) : Content{};

    take_as_address(address);
    if (!address.is_from_scalar()) return nullptr;
    ScalarUse& use = uses_.scalars[address.source];
    use.stride = std::gcd(use.stride, address.factor);
    use.align = std::max(use.align, static_cast<std::uint16_t>(now_.opcode.type.size * now_.opcode.lanes));
    return &use;
  }

  ScalarUse* access_to_write() {
    ScalarUse* use = access();
    if (use != nullptr && use->written_at == 0) use->written_at = position();
    return use;
  }

  void load_param() {
    const Operand& address = now_.operands.back();
    const Content base = content_of({address.name, 0, address.place, true});
    const OperandType type = now_.opcode.type;
    if (base.kind != Holds::param_address || address.number < 0 || address.number > UINT16_MAX) return give({});
    auto offset = static_cast<std::uint32_t>(address.number);
    for (const Operand& target : now_.operands.first(now_.operands.size() - 1)) {
      const auto [place, is_new] =
          scalars_.try_emplace({base.source, offset, type.size}, static_cast<std::uint32_t>(uses_.scalars.size()));
      if (is_new) uses_.scalars.push_back({base.source, offset, type.size});
      offset += type.size;
      if (target.name.empty()) continue;
      const DeclaredParam* declared = base.source < params_.size() ? &params_[base.source] : nullptr;
      if (declared != nullptr && declared->type.type_class == PtxClass::floating && type.format != FloatFormat::none) {
        registers_.set(target.name, {Holds::computed, type.format, type.size});
      } else {
        const bool is_pointer = declared != nullptr && declared->points_to != Space::none;
        registers_.set(target.name, {Holds::scalar, FloatFormat::none, type.size, is_pointer, place->second, 0});
      }
    }
  }

  void store_param() {
    const Operand& target = now_.operands.front();
    if (now_.operands.size() != 2 || target.number != 0 || target.name.empty() ||
        target.name.starts_with("func_retval"))
      return other();
    registers_.set(target.name, source(1));
  }

  void load() {
    const ScalarUse* use = access();
    if (use == nullptr) return give({});
    const Content loaded{Holds::loaded, now_.opcode.type.format, now_.opcode.type.size, false,
                         static_cast<std::uint32_t>(use - uses_.scalars.data())};
    if (now_.opcode.type.is_signed) take_as_integer(loaded);
    give(loaded);
  }

  void store() {
    ScalarUse* use = access_to_write();
    for (const Operand& operand : now_.operands) {
      if (operand.place != 1) continue;
      const Content value = content_of(operand);
      escape(value);
      if (use == nullptr || value.kind != Holds::computed || value.size != now_.opcode.type.size) continue;
      use->stores_results = true;
      use->pointee.add(float_here(value.format));
    }
  }

  void store_shared() {
    for (const Operand& operand : now_.operands) {
      const Content value = operand.place == 1 ? content_of(operand) : Content{};
      escape(value);
      if (value.kind == Holds::loaded && value.format != FloatFormat::none) staged_.emplace(value.source, value.format);
    }
  }

  void atomic() {
    const OperandType type = now_.opcode.type;
    if (ScalarUse* use = access_to_write(); use != nullptr && type.format != FloatFormat::none) {
      use->pointee.add(float_here(type.format));
      use->computes_with_elements = use->stores_results = true;
    }
    const Content value = source(now_.operands.size() - 1);
    escape(value);
    if (type.format != FloatFormat::none) take_as(value, Meaning::Kind::floating, type);
    give({});
  }

  const std::vector<ScalarUse>* uses_of_callee(std::string_view name) {
    constexpr std::size_t deepest = 4;
    constexpr std::size_t most_searched = 1024;
    if (const auto known = program_.callees.find(name); known != program_.callees.end()) return &known->second;
    const std::vector<DeviceFunction>& functions = program_.image.functions;
    if (depth_ == deepest || functions.size() > most_searched || program_.bytes_left < functions.size()) return nullptr;
    program_.bytes_left -= functions.size();
    const auto found =
        std::ranges::find(functions, name, [&](const DeviceFunction& f) { return program_.text_of(f.symbol); });
    if (found == functions.end() || found->body.end - found->body.begin > program_.bytes_left) return nullptr;
    program_.bytes_left -= found->body.end - found->body.begin;
    std::vector<ScalarUse> uses = Flow(program_, name, {}, depth_ + 1).run(found->body).scalars;
    return &(program_.callees[name] = std::move(uses));
  }

  // call (result), function, (arguments)
  void call() {
    const std::uint16_t last_place = now_.operands.back().place;
    const auto function = std::ranges::find(now_.operands, last_place - 1, &Operand::place);
    const auto arguments = std::ranges::find(now_.operands, last_place, &Operand::place);
    const bool passes_scalar =
        std::any_of(arguments, now_.operands.end(), [&](const Operand& a) { return content_of(a).is_from_scalar(); });
    const std::vector<ScalarUse>* callee =
        passes_scalar && function != now_.operands.end() ? uses_of_callee(function->name) : nullptr;
    for (auto argument = now_.operands.begin(); argument != now_.operands.end(); ++argument) {
      const Content value = content_of(*argument);
      if (!value.is_from_scalar()) continue;
      const auto is_it = [&](const ScalarUse& use) {
        return use.param == argument - arguments && use.offset == 0 && use.size == value.size;
      };
      const auto inner = callee != nullptr ? std::ranges::find_if(*callee, is_it) : decltype(callee->end()){};
      if (callee == nullptr || inner == callee->end()) {
        escape(value);
      } else {
        add_uses_of_callee(*inner, value);
      }
      registers_.set(argument->name, {});
    }
  }

  void add_uses_of_callee(const ScalarUse& inner, const Content& argument) {
    ScalarUse& use = uses_.scalars[argument.source];
    if (argument.kind == Holds::scalar || inner.own.kind == Meaning::Kind::address) use.own.add(inner.own);
    use.pointee.add(inner.pointee);
    use.stride = std::gcd(use.stride, std::gcd(inner.stride, argument.factor));
    use.align = std::max(use.align, inner.align);
    use.computes_with_elements = use.computes_with_elements || inner.computes_with_elements;
    use.stores_results = use.stores_results || inner.stores_results;
    use.escapes = use.escapes || inner.escapes;
    if (use.written_at == 0) use.written_at = inner.written_at;
  }

  // Where branches meet, each has moved its own value into one register: `x = i < n ? p[i] : 0`.
  Content joined(const Content& earlier, const Content& later) {
    if (earlier.kind != Holds::loaded || earlier.format == FloatFormat::none) return later;
    return later.kind == Holds::constant || later.kind == Holds::computed ? earlier : later;
  }

  void move() {
    const std::span<const Operand> operands = now_.operands;
    if (operands.size() == 2) return give(joined(source(0), source(1)));
    if (operands.size() != 3 || now_.opcode.type.size != 4) return other();
    // Halves are packed and unpacked in pairs. A double's halves are no floats, so it is not followed.
    const bool unpacks = operands[1].place == 0;
    Content part = source(2);
    const bool is_followed =
        unpacks ? part.kind == Holds::loaded && part.size == 4 : part.kind == Holds::computed && part == source(1);
    if (!is_followed) return other();
    part.size = unpacks ? 2 : 4;
    give(part);
  }

  void to_address() {
    Content address = source(1);
    take_as_address(address);
    address.is_address = true;
    give(address.is_from_scalar() || address.kind == Holds::param_address ? address : Content{.is_address = true});
  }

  void convert() {
    const auto [operation, from, to, lanes] = now_.opcode;
    const Content value = source(1);
    const bool keeps_whole_integer = from.is_integer && (to.format != FloatFormat::none || to.size > from.size);
    if (keeps_whole_integer && from.size < program_.pointer_size) take_as_integer(value);
    for (std::size_t i = 1; from.format != FloatFormat::none && i < now_.operands.size(); ++i)
      take_as(source(i), Meaning::Kind::floating, from);
    if (to.format != FloatFormat::none) return give({Holds::computed, to.format, to.size});
    if (to.size >= from.size && from.size >= program_.pointer_size) return other();
    give({.kind = Holds::number, .factor = value.known_factor()});
  }

  // One of two, where the other says nothing against it.
  void select() {
    const Content a = source(1);
    const Content b = source(2);
    if (a.is_plain_number() && b.is_plain_number())
      return give({.kind = Holds::number, .factor = std::gcd(a.factor, b.factor)});
    if (b.kind == Holds::constant || (a.kind == b.kind && a.source == b.source && a.format == b.format)) {
      return give(a.is_from_scalar() && b.is_from_scalar() ? plus(a, {.kind = Holds::number, .factor = b.factor}) : a);
    }
    if (a.kind == Holds::constant) return give(b);
    escape(a);
    escape(b);
    give({.is_address = a.is_address && b.is_address});
  }

  static Content plus(Content scalar, const Content& number) {
    scalar.kind = Holds::offset_scalar;
    if (number.kind != Holds::constant)
      scalar.factor = std::gcd(scalar.factor, number.is_from_scalar() ? 1 : number.factor);
    return scalar;
  }

  Content sum(const Content& a, const Content& b) {
    if (now_.opcode.result.size < program_.pointer_size || (a.is_plain_number() && b.is_plain_number())) {
      return {.kind = Holds::number, .factor = std::gcd(a.known_factor(), b.known_factor())};
    }
    // Either part may be the address, unless one is known to be, or the other is known not to be.
    const auto is_base = [](const Content& part, const Content& rest) {
      return part.is_from_scalar() && !rest.is_address && (part.is_address || rest.is_plain_number());
    };
    if (is_base(a, b)) return plus(a, b);
    if (is_base(b, a)) return plus(b, a);
    escape(a);
    escape(b);
    return {.is_address = a.is_address != b.is_address};
  }

  void subtract() {
    const Content a = source(1);
    const Content b = source(2);
    if (b.is_plain_number() || now_.opcode.result.size < program_.pointer_size) return give(sum(a, b));
    escape(a);
    give({.is_address = b.is_from_scalar()});  // Adding it to the second may give the first again.
  }

  Content product() {
    const Content a = source(1);
    const Content b = source(2);
    // An address is multiplied only to hash it, and then by a large constant.
    constexpr std::int64_t largest_scale = 4096;
    const Operand& last = now_.operands[std::min<std::size_t>(2, now_.operands.size() - 1)];
    const bool may_hash =
        b.kind == Holds::constant && (!last.name.empty() || last.number < 2 || last.number > largest_scale);
    if (!may_hash || a.size < program_.pointer_size) take_as_integer(a);
    if (a.kind != Holds::constant) take_as_integer(b);

    return {.kind = Holds::number, .factor = as_factor(std::uint64_t{a.known_factor()} * b.known_factor())};
  }

  void shift_left() {
    constexpr std::int64_t largest_element = 6;  // 64 bytes
    const Content value = source(1);
    const Operand& count = now_.operands.back();
    if (!count.name.empty() || count.number < 0 || count.number > 20) return other();
    // An index that is scaled. A wider shift packs bits.
    if (count.number <= largest_element && value.size == 8) take_as_integer(value);
    give({.kind = Holds::number, .factor = as_factor(std::uint64_t{value.known_factor()} << count.number)});
  }

  // Addresses are compared too, but not with an index.
  void order() {
    const std::size_t first = now_.operands.size() > 1 && now_.operands[1].place == 0 ? 2 : 1;
    const Content a = source(first);
    const Content b = source(first + 1);
    const bool is_narrow = now_.opcode.type.size < program_.pointer_size;
    if (is_narrow || b.kind == Holds::number) take_as_integer(a);
    if (is_narrow || a.kind == Holds::number) take_as_integer(b);
    if (now_.opcode.result.size == 0) return give({});
    escape(a);
    escape(b);
    give(is_narrow || a.kind == Holds::number || b.kind == Holds::number ? Content{.kind = Holds::number} : Content{});
  }

  void floating() {
    for (const Operand& operand : now_.operands) {
      if (operand.place != 0 && !operand.name.empty())
        take_as(registers_.get(operand.name), Meaning::Kind::floating, now_.opcode.type);
    }
    const OperandType result = now_.opcode.result;
    give(result.size != 0 ? Content{Holds::computed, result.format, result.size} : Content{});
  }

  void other() {
    for (const Operand& operand : now_.operands) {
      if (operand.place != 0 || operand.is_address) escape(content_of(operand));
    }
    give({});
  }

  Program& program_;
  std::string_view symbol_;
  std::span<const DeclaredParam> params_;
  std::size_t depth_;
  std::unordered_map<std::string_view, std::uint32_t> named_params_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint8_t>, std::uint32_t> scalars_;
  std::set<std::pair<std::uint32_t, FloatFormat>> staged_;  // The scalars whose floats go into shared memory.
  Meaning shared_;
  Registers<Content> registers_;
  Instruction now_;
  BodyUses uses_;
};

}  // namespace

void Meaning::add(const Meaning& other) noexcept {
  if (kind == Kind::unknown) *this = other;
  if (other.kind != Kind::unknown && (kind != other.kind || format != other.format || size != other.size))
    kind = Kind::several;
}

BodyUses uses_in(const Image& image, const Entry& entry, std::string_view content) {
  Program program{image, content, static_cast<std::uint8_t>(image.address_size / 8)};
  return Flow(program, entry.symbol, entry.params, 0).run(entry.body);
}

}  // namespace ptxsig::ptx
