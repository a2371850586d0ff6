#include "support/corpus_types.hpp"
#include "support/testing.hpp"

// Typed and dynamic buffers. Offsets are ptxas's, from corpus/expected.json.
namespace {

struct Crate {
  char tag;
  float lo, hi;
};

struct Buffer {
  float* address;
  std::string owner;
};

}  // namespace

namespace gpu {
struct Params;
}
struct Params;

enum class Order : std::uint8_t { row, column };

template <Order, int Size = 4>
struct Grid;

template <>
struct ptxsig::ArgumentTraits<Buffer> {
  static float* pointer(const Buffer& buffer) { return buffer.address; }
};

namespace ptxsig::test {
namespace {

template <class T>
T* address(std::uintptr_t number) {
  return reinterpret_cast<T*>(number);  // NOLINT(performance-no-int-to-ptr)
}

template <class T>
T value_at(void* pointer) {
  T value;
  std::memcpy(&value, pointer, sizeof value);
  return value;
}

// What the driver would read through `extra`.
std::string through_extra(void** extra) {
  EXPECT_THAT((std::array{extra[0], extra[2], extra[4]}), ElementsAre(address<void>(1), address<void>(2), nullptr));
  return hex_of({static_cast<const std::byte*>(extra[1]), value_at<std::size_t>(extra[3])});
}

const char* const gain_bytes =
    "1000000000000000"
    "00004040"
    "00000000"
    "0000000000000040";

TEST(Bind, PacksWithZeroPadding) {
  const auto gain = corpus("basics.ptx").kernel("gain").bind<float*, float, double>();
  auto packed = gain.pack(address<float>(16), 3.0F, 2.0F);
  EXPECT_EQ(through_extra(packed.extra()), gain_bytes);
}

TEST(Bind, ReportsWhatCheckReports) {
  const Kernel kernel = corpus("basics.ptx").kernel("scale");
  const std::string expected =
      to_string(kernel.check(Prototype::parse("double*, const float*, float, int, bool")).front());
  EXPECT_EQ(error_of(ErrorCode::mismatch, [&] { return kernel.bind<double*, const float*, float, int, bool>(); }),
            replaced(replaced(trimmed(expected), "the prototype", "the binding"), "prototype", "binding  "));
}

TEST(Bind, ChecksClassesAndEnumsByName) {
  const Kernel crop = corpus("structs.ptx").kernel("crop");
  EXPECT_EQ(
      packed_hex(crop.bind<float*, Box, Edge, Channel, Empty>().pack(nullptr, Box{}, Edge::wrap, blue, Empty{})).size(),
      2 * 29U);
  EXPECT_THAT(error_of(ErrorCode::mismatch, [&] { return crop.bind<float*, Crate, Edge, Channel, Empty>(); }),
              HasSubstr("Crate"));
  EXPECT_THAT(error_of(ErrorCode::mismatch, [&] { return crop.bind<float*, Box, Edge, Edge, Empty>(); }),
              HasSubstr("argument 4"));
}

TEST(Bind, ComparesNamesInFull) {
  const auto errors = []<class T>(const char* mangled, T* /*type*/) {
    try {
      return summary(kernel_of(".param .u64 a", std::string("_Z1kP") + mangled).bind<T*>().findings(), Severity::note);
    } catch (const Error& error) {
      return summary(error.findings());
    }
  };
  const auto fits_by_name = ElementsAre("not-checked 0");
  const auto differs = ElementsAre("param-pointee 0");
  EXPECT_THAT(errors("N3gpu6ParamsE", address<gpu::Params>(0)), fits_by_name);
  EXPECT_THAT(errors("N3gpu6ParamsE", address<::Params>(0)), differs);
  EXPECT_THAT(errors("4GridIL5Order1ELi4EE", address<Grid<Order::column>>(0)), fits_by_name);
  EXPECT_THAT(errors("4GridIL5Order1ELi4EE", address<Grid<Order::row>>(0)), differs);
  EXPECT_THAT(errors("4GridIL5Order1ELi8EE", address<Grid<Order::column>>(0)), differs);
  EXPECT_THAT(errors("FffE", address<float(float)>(0)), IsEmpty());
  EXPECT_THAT(errors("FffE", address<float(double)>(0)), differs);
}

TEST(Bind, UsesRealSizes) {
  EXPECT_THAT(error_of(ErrorCode::mismatch,
                       [] { return corpus("legacy/ptx_1_3.ptx").kernel().bind<float*, short, unsigned>(); }),
              HasSubstr("param-size"));
  EXPECT_THAT(error_of(ErrorCode::mismatch, [] { return kernel_of(".param .f64 a", "_Z1ke").bind<long double>(); }),
              HasSubstr("param-size"));
}

TEST(Bind, MapsAFrameworksBufferToAPointer) {
  const Kernel gain = corpus("basics.ptx").kernel("gain");
  const Buffer buffer{address<float>(16), "framework"};
  EXPECT_EQ(packed_hex(gain.bind<Buffer, float, double>().pack(buffer, 3.0F, 2.0)), gain_bytes);
  EXPECT_EQ(packed_hex(gain.bind<float*, float, double>().pack(buffer, 3.0F, 2.0)), gain_bytes);
  EXPECT_EQ(hex_of(Arguments(gain).set(0, buffer).set(1, 3).set(2, 2).bytes()), gain_bytes);
}

TEST(Bind, PlacesOverAlignedTypesForEachGpu) {
  const Kernel stamp = corpus("structs.ptx").kernel("stamp");
  for (const auto& [gpu, offset] : {std::pair(Arch{80}, 32U), {Arch{90}, 48U}, {Arch{100}, 64U}}) {
    auto packed = stamp.on(gpu).bind<int*, Tile, bool>().pack(nullptr, Tile{{7}}, true);
    EXPECT_EQ(through_extra(packed.extra()), repeated("00", offset) + "07" + repeated("00", 63) + "01");
    EXPECT_EQ(value_at<int>(packed.params()[1]), 7);
  }
  auto anywhere = stamp.bind<int*, Tile, bool>().pack(nullptr, Tile{{7}}, true);
  EXPECT_EQ(value_at<int>(anywhere.params()[1]), 7);
  EXPECT_THAT(error_of(ErrorCode::unknown_layout, [&] { return anywhere.extra(); }), HasSubstr("depend on the GPU"));
}

TEST(Bind, LeavesRoomForHiddenParameters) {
  auto packed = corpus("legacy/forms.ptx").kernel("tiled").bind<int, int>().pack(1, 2);
  EXPECT_EQ(through_extra(packed.extra()), "01" + repeated("00", 23) + "02000000");
  EXPECT_EQ(value_at<int>(packed.params()[1]), 2);
}

TEST(Bind, TakesNoArgumentsAndTheMost) {
  EXPECT_THAT(packed_hex(kernel_of("").bind<>().pack()), IsEmpty());
  std::array<char, 32764> large{};
  large.back() = 9;
  const Kernel kernel = kernel_of(".param .b8 a[32764]");
  EXPECT_TRUE(packed_hex(kernel.bind<decltype(large)>().pack(large)).ends_with("09"));
  EXPECT_EQ(Arguments(kernel).set(0, large).bytes().back(), std::byte{9});
}

template <class Buffer>
void expect_copies_are_their_own(Buffer original) {
  static_cast<void>(original.params());
  auto source = std::make_unique<Buffer>(original);
  static_cast<void>(source->params());
  Buffer copy = *source;
  original = *source;
  Buffer moved = std::move(*source);
  source.reset();
  for (Buffer* buffer : {&copy, &original, &moved}) {
    EXPECT_EQ(buffer->params()[0], buffer->bytes().data());
    EXPECT_EQ(value_at<double>(buffer->params()[2]), 2.0);
    EXPECT_EQ(through_extra(buffer->extra()), gain_bytes);
  }
}

TEST(Buffers, StayValidWhenCopiedOrMoved) {
  const Kernel gain = corpus("basics.ptx").kernel("gain");
  expect_copies_are_their_own(gain.bind<float*, float, double>().pack(address<float>(16), 3.0F, 2.0));
  expect_copies_are_their_own(Arguments(gain).set(0, 16).set(1, 3).set(2, 2.0F));
}

TEST(Arguments, HandOutNothingWhileASlotIsUnset) {
  Arguments arguments(corpus("legacy/ptx_1_4.ptx").kernel());
  arguments.set("out", address<int>(16)).set("keep", true);
  EXPECT_EQ(error_of(ErrorCode::value, [&] { return arguments.params(); }),
            "pick, argument 2 `value`: it has no value");
  EXPECT_EQ(hex_of(arguments.set("value", -1).bytes()), "1000000000000000ffffffff01");
  EXPECT_EQ(error_of(ErrorCode::value, [&] { return &arguments.set(1, 1U << 31U); }),
            "pick, argument 2 `value`: 2147483648 does not fit `int`: the range is -2147483648 to 2147483647");
  EXPECT_THAT(error_of(ErrorCode::value, [&] { return arguments.extra(); }), HasSubstr("no value"));
  arguments.set(1, 1).clear();
  EXPECT_THAT(error_of(ErrorCode::value, [&] { return arguments.bytes(); }), HasSubstr("argument 1"));
}

TEST(Arguments, CheckPointersIndicesAndNames) {
  Arguments arguments(corpus("basics.ptx").kernel("scale"));
  EXPECT_THAT(error_of(ErrorCode::mismatch, [&] { return &arguments.set(0, address<double>(16)); }),
              HasSubstr("param-pointee"));
  EXPECT_THAT(error_of(ErrorCode::mismatch, [&] { return &arguments.set(3, address<int>(16)); }),
              HasSubstr("param-size"));
  EXPECT_THAT(error_of(ErrorCode::value, [&] { return &arguments.set(2, 1e300); }), HasSubstr("out of range"));
  EXPECT_THAT(error_of(ErrorCode::usage, [&] { return &arguments.set(5, 1); }), HasSubstr("no index 5"));
  EXPECT_THAT(error_of(ErrorCode::usage, [&] { return &arguments.set("n", 1); }), HasSubstr("no parameter `n`"));
}

TEST(Arguments, NeverGuessAnUnknownType) {
  Arguments arguments(kernel_of(".param .b32 a, .param .u32 b"));
  EXPECT_THAT(error_of(ErrorCode::unknown_type, [&] { return &arguments.set(0, 3); }), HasSubstr("in a prototype"));
  EXPECT_EQ(hex_of(arguments.set_text(0, "hex:01020304").set(1, -1).bytes()), "01020304ffffffff");
  EXPECT_EQ(hex_of(arguments.set(1, 0xffffffffU).bytes(1)), "ffffffff");
}

}  // namespace
}  // namespace ptxsig::test
