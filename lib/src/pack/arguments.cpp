#include "ptxsig/arguments.hpp"

#include <algorithm>

#include "pack/convert.hpp"
#include "pack/device_array.hpp"
#include "ptxsig/error.hpp"
#include "signature/compare.hpp"
#include "support/text.hpp"
#include "types/judge.hpp"
#include "types/type.hpp"

namespace ptxsig {
namespace {

std::string title_of(const Kernel& kernel, std::size_t index) {
  return argument_title(kernel.name(), index, kernel.params()[index].name);
}

[[noreturn, gnu::cold]] void refuse(const Kernel& kernel, std::size_t index, ErrorCode code, std::string_view reason,
                                    Setting setting = Setting::none) {
  throw Error(code, fmt::format("{}: {}", title_of(kernel, index), reason), {}, setting);
}

// The same comparison and messages as `check`, for one argument.
[[gnu::cold]] void require_fit(const Kernel& kernel, std::size_t index, const TypeRef& type) {
  const Param given = caller_param({}, type, Evidence::prototype);
  Judge judge;
  if (!judge.params(kernel.params()[index], given).is_different()) return;
  std::vector<Param> params(kernel.params().begin(), kernel.params().end());
  params[index] = given;
  Doubts doubts;
  Findings findings = compare(side_of(kernel.signature(), kernel.definitions().front()),
                              {kernel.name(), "call", params}, Purpose::check, judge, doubts);
  std::erase_if(findings, [&](const Finding& finding) { return finding.param != index; });
  throw Error(ErrorCode::mismatch, std::move(findings));
}

}  // namespace

Arguments::Arguments(Kernel kernel) : kernel_(std::move(kernel)), has_layout_(kernel_.signature().size.has_value()) {
  if (!kernel_.is_uniform()) {
    throw Error(ErrorCode::unknown_layout,
                fmt::format("the parameters of {} differ between its images ({})\n"
                            "  help: name the GPU",
                            backquoted(kernel_.name()), joined(kernel_.architectures(), ", ")),
                {}, Setting::gpu);
  }
  // With no layout, params() still needs somewhere to point.
  for (const Param& param : kernel_.params()) {
    Slot& slot = slots_.emplace_back();
    slot.offset = has_layout_ ? param.offset.value_or(0) : static_cast<std::uint32_t>(buffer_size_);
    slot.size = param.size;
    slot.takes_bool = !may_be_address(*param.type);
    slot.format = param.type->format;
    if (const auto range = integer_range(*param.type); range && param.size <= 8) {
      slot.least = static_cast<std::int64_t>(0 - static_cast<std::uint64_t>(range->most_negative));
      slot.most = static_cast<std::uint64_t>(range->most_positive);
    }
    buffer_size_ = std::size_t{slot.offset} + slot.size;
  }
  buffer_size_ = kernel_.signature().size.value_or(buffer_size_);
  // One spare element each, so that no data() is null.
  buffer_.resize(buffer_size_ + 1);
  is_set_.resize(slots_.size() + 1);
  pointers_.resize(slots_.size() + 1);
  has_scratch_ = kernel_.signature().scratch_slots != 0;
  clear();
}

void Arguments::set_scratch_to_null() noexcept {
  for (std::size_t i = slots_.size() - kernel_.signature().scratch_slots; i < slots_.size(); ++i) {
    std::memset(buffer_.data() + slots_[i].offset, 0, slots_[i].size);
    is_set_[i] = SetFlag::set;
  }
}

Arguments::Slot& Arguments::unset_slot(std::size_t index) {
  if (index >= slots_.size()) {
    throw Error(ErrorCode::usage, fmt::format("{} takes {}; there is no index {}", backquoted(kernel_.name()),
                                              counted(slots_.size(), "argument"), index));
  }
  is_set_[index] = SetFlag::unset;
  return slots_[index];
}

Arguments& Arguments::set(std::size_t index, const Value& value) {
  const Slot& slot = unset_slot(index);
  const std::span<std::byte> out = std::span(buffer_).subspan(slot.offset, slot.size);
  std::ranges::fill(out, std::byte{0});
  try {
    convert(*kernel_.params()[index].type, value, out);
  } catch (const Error& error) {
    refuse(kernel_, index, error.code(), error.what(), error.setting());
  }
  is_set_[index] = SetFlag::set;
  return *this;
}

Arguments& Arguments::set(std::size_t index, const DeviceArray& array) {
  Slot& slot = unset_slot(index);
  const Param& param = kernel_.params()[index];
  const Type& type = *param.type;
  if (array.on_device && slot.accepted_element != array.element) {
    require_fit(kernel_, index, pointer_for(type, array));
    slot.accepted_element = array.element;
  }
  // Triton and Numba have no const, so only the body shows what is written.
  const bool is_known_by_body =
      param.evidence == Evidence::body || (array.read_only && kernel_.signature().convention != Convention::cuda);
  if (const char* fault = array_fault(type, array, is_known_by_body ? &param.access : nullptr))
    refuse(kernel_, index, ErrorCode::value, fault);
  return store(index, array.address);
}

Arguments& Arguments::set(const Argument& argument, DeviceArray array, const ArrayShape& shape) {
  const std::size_t first = argument.first_slot;
  const std::size_t data = first + Argument::data;
  if (argument.form == Argument::Form::array) unset_slot(data);
  if (argument.form != Argument::Form::array || !array.element)
    refuse(kernel_, first, ErrorCode::usage, "it takes no array, or the array's elements are unknown");
  const Type* element = kernel_.params()[data].type->element;
  const auto refuse_array = [&](const std::string& given) {
    refuse(kernel_, data, ErrorCode::mismatch,
           fmt::format("the kernel takes {}, the call passes {}", backquoted(argument.type), given));
  };
  if (shape.lengths.size() != argument.rank)
    refuse_array("an array with " + counted(shape.lengths.size(), "dimension"));
  // All that the symbol leaves unknown is some kind of record.
  if (element == nullptr && array.element->kind != Kind::structure)
    refuse_array("an array of " + backquoted(to_string(*array.element)));
  // In a contiguous array, the kernel's step is a multiple or a divisor of its own record's size.
  const std::uint64_t step = kernel_.params()[data].access.stride;
  const std::uint64_t size = array.element->size;
  if (element == nullptr && argument.order != 'A' && step != 0 && size != 0 && step % size != 0 && size % step != 0)
    refuse_array(fmt::format("records of {} bytes, where the kernel steps by {}", size, step));
  if (element != nullptr) {
    const Verdict verdict = Judge().types(*element, *array.element);
    if (verdict.is_different() || verdict.other_sign)
      refuse_array("an array of " + backquoted(to_string(*array.element)));
  }
  if ((argument.order == 'C' && !array.contiguous) || (argument.order == 'F' && !array.fortran_order))
    refuse_array("an array with other strides");

  array.contiguous = true;  // The kernel gets the strides.
  set(data, array)
      .set(first + Argument::meminfo, 0)
      .set(first + Argument::parent, 0)
      .set(first + Argument::item_size, array.element->size);
  std::int64_t count = 1;
  for (std::size_t i = argument.rank; i-- > 0; count *= shape.lengths[i]) {
    const std::int64_t stride =
        shape.strides.empty() ? count * static_cast<std::int64_t>(array.element->size) : shape.strides.at(i);
    set(first + Argument::shape + i, shape.lengths[i]).set(first + Argument::shape + argument.rank + i, stride);
  }
  return set(first + Argument::item_count, count);
}

Arguments& Arguments::set_text(std::size_t index, std::string_view text) {
  unset_slot(index);
  std::optional<Value> value;
  try {
    value = Value::parse(text);
  } catch (const Error& error) {
    refuse(kernel_, index, error.code(), error.what(), error.setting());
  }
  return set(index, *value);
}

void Arguments::require_count(std::size_t count) const {
  const Signature& signature = kernel_.signature();
  // Without Triton's metadata, the first of what look like its scratch pointers may be the author's.
  const bool may_give_some = !kernel_.definitions().front().image->triton;
  if (count == size() || count + signature.scratch_slots == size() ||
      (may_give_some && count < size() && count + signature.scratch_slots > size()))
    return;
  std::string takes = counted(size(), "argument");
  if (signature.scratch_slots != 0)
    takes = fmt::format("{}, with or without {}", counted(size() - signature.scratch_slots, "argument"),
                        counted(signature.scratch_slots, "scratch pointer"));
  if (signature.convention == Convention::numba)
    takes = fmt::format("{} in {}", counted(signature.arguments.size(), "argument"), counted(size(), "slot"));
  Finding finding(Rule::param_count, kernel_.name(),
                  fmt::format("{}: the kernel takes {}, the call passes {}", shown_name(kernel_.name()), takes, count));
  finding.excerpts.push_back({.label = "kernel", .location = {}, .text = to_string(kernel_.signature())});
  throw Error(ErrorCode::mismatch, Findings{std::move(finding)});
}

Arguments& Arguments::set_bytes(std::size_t index, std::span<const std::byte> bytes) {
  const Slot& slot = unset_slot(index);
  if (bytes.size() != slot.size) {
    refuse(kernel_, index, ErrorCode::value,
           fmt::format("it takes {}, not {}", counted(slot.size, "byte"), bytes.size()));
  }
  std::ranges::copy(bytes, buffer_.begin() + slot.offset);
  is_set_[index] = SetFlag::set;
  return *this;
}

void Arguments::accept(std::size_t index, const TypeRef& type) {
  Slot& slot = unset_slot(index);
  require_fit(kernel_, index, type);
  slot.accepted = type;
}

std::size_t Arguments::index_of(std::string_view name) const {
  const auto params = kernel_.params();
  const auto found = name.empty() ? params.end() : std::ranges::find(params, name, &Param::name);
  if (found != params.end()) return static_cast<std::size_t>(found - params.begin());
  const bool has_names = std::ranges::any_of(params, [](const Param& param) { return !param.name.empty(); });
  throw Error(ErrorCode::usage,
              fmt::format("{} has no parameter {}{}", backquoted(to_string(kernel_.signature())), backquoted(name),
                          has_names ? "" : "; names come from a prototype or the source"));
}

std::span<const std::byte> Arguments::bytes(std::size_t index) const& {
  if (index >= slots_.size() || is_set_[index] == SetFlag::unset) {
    throw Error(ErrorCode::value, fmt::format("{} has no value at index {}", backquoted(kernel_.name()), index));
  }
  return std::span(buffer_).subspan(slots_[index].offset, slots_[index].size);
}

void Arguments::aim_pointers() noexcept {
  for (std::size_t i = 0; i < slots_.size(); ++i) pointers_[i] = buffer_.data() + slots_[i].offset;
  pointers_base_.address = buffer_.data();
}

void Arguments::refuse_unset() const {
  const auto index = static_cast<std::size_t>(std::ranges::find(is_set_, SetFlag::unset) - is_set_.begin());
  refuse(kernel_, index, ErrorCode::value, "it has no value");
}

void Arguments::refuse_layout() const {
  const std::string reason =
      kernel_.gpu() ? to_string(kernel_.gpu()) + " is not a GPU whose layout is known" : "no GPU was given";
  throw Error(ErrorCode::unknown_layout,
              fmt::format("the offsets of {} depend on the GPU, and {}\n"
                          "  help: launch with a pointer to each argument, or name the GPU",
                          backquoted(kernel_.name()), reason),
              {}, Setting::gpu);
}

}  // namespace ptxsig
