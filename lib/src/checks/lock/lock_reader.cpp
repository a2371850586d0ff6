#include <bit>

#include "checks/lock/data.hpp"
#include "checks/stored_json.hpp"
#include "ptxsig/limits.hpp"
#include "support/text.hpp"
#include "types/type.hpp"

namespace ptxsig {
namespace {

class LockReader {
 public:
  explicit LockReader(const StoredJson& json) : json_(json) {}

  std::vector<ModuleContract> modules() {
    std::vector<ModuleContract> modules;
    bool has_modules = false;
    json_.for_each_member(json_.root(), "the file", [&](std::string_view key, const JsonValue& value) {
      if (key != "modules") return key == "ptxsig_lock";
      has_modules = true;
      for (const JsonValue& item : json_.array(value, key)) modules.push_back(module(item));
      return true;
    });
    require(has_modules && !modules.empty(), "the file", "modules");
    return modules;
  }

 private:
  void require(bool present, std::string_view what, std::string_view key) const {
    if (!present) json_.damaged(fmt::format("{} lacks {}", what, backquoted(key)));
  }

  template <class Enum>
  Enum one_of(const JsonValue& value, std::string_view key, Enum last) const {
    const std::string_view text = json_.text(value, key);
    for (unsigned i = 0; i <= static_cast<unsigned>(last); ++i) {
      if (to_string(static_cast<Enum>(i)) == text) return static_cast<Enum>(i);
    }
    json_.damaged(fmt::format("{} is no value for {}", backquoted(text), backquoted(key)));
  }

  [[nodiscard]] std::uint32_t alignment(const JsonValue& value, std::string_view key) const {
    if (value.IsNull()) return 0;
    const auto align = json_.number<std::uint32_t>(value, key, limits::parameter_bytes);
    if (!std::has_single_bit(align)) json_.damaged(fmt::format("the alignment {} is no power of two", align));
    return align;
  }

  [[nodiscard]] Arch gpu(std::string_view text) const {
    const auto arch = try_parse_arch(text);
    if (!arch) json_.damaged(fmt::format("{} is no architecture", backquoted(text)));
    return *arch;
  }

  [[nodiscard]] std::vector<Code> codes(const JsonValue& value, std::string_view key) const {
    std::vector<Code> codes;
    for (const JsonValue& item : json_.array(value, key)) {
      const std::string_view name = json_.text(item, key);
      codes.push_back(
          {name.starts_with("compute") ? ImageKind::ptx : ImageKind::cubin, name == "compute" ? Arch{} : gpu(name)});
    }
    return codes;
  }

  // `read_other` takes the keys of the parameter or field that the type's members share an object with.
  template <class ReadOther>
  TypeRef type(const JsonValue& object, std::size_t depth, ReadOther read_other) const {
    if (depth > 2 * limits::nesting) json_.damaged("its types nest too deeply");
    Type type;
    bool has_kind = false;
    json_.for_each_member(object, "a type", [&](std::string_view key, const JsonValue& value) {
      // NOLINTBEGIN(readability-braces-around-statements): one key to a line reads as the table that it is.
      // clang-format off
      if (key == "kind") type.kind = one_of(value, key, Kind::void_type), has_kind = true;
      else if (key == "type") type.name = json_.text(value, key);
      else if (key == "size") type.size = json_.number<std::uint64_t>(value, key, limits::variable_bytes);
      else if (key == "align") type.align = alignment(value, key);
      else if (key == "sign") type.sign = one_of(value, key, Sign::is_unsigned);
      else if (key == "pointee" || key == "element") type.element = element(value, depth + 1);
      else if (key == "const") type.read_only = json_.truth(value, key);
      else if (key == "format") type.format = one_of(value, key, FloatFormat::e5m2);
      else if (key == "alias") type.name_is_alias = json_.truth(value, key);
      else if (key == "role") type.role = one_of(value, key, Role::polymorphic);
      else if (key == "count") type.count = json_.number<std::uint64_t>(value, key);
      else if (key == "fields") type.fields = fields(value, depth + 1);
      else return read_other(key, value);
      // clang-format on
      // NOLINTEND(readability-braces-around-statements)
      return true;
    });
    require(has_kind, "a type", "kind");
    require(type.element || (type.kind != Kind::vector && type.kind != Kind::array), "a vector or array", "element");
    return make_type(std::move(type));
  }

  [[nodiscard]] TypeRef element(const JsonValue& object, std::size_t depth) const {
    return type(object, depth, [](std::string_view, const JsonValue&) { return false; });
  }

  [[nodiscard]] std::vector<Field> fields(const JsonValue& list, std::size_t depth) const {
    std::vector<Field> fields;
    for (const JsonValue& item : json_.array(list, "fields")) {
      Field& field = fields.emplace_back();
      field.type = type(item, depth, [&](std::string_view key, const JsonValue& value) {
        if (key == "name") field.name = json_.text(value, key);
        if (key == "offset") field.offset = json_.number<std::uint64_t>(value, key, limits::variable_bytes);
        if (key == "bit_offset") field.bit_offset = json_.number<std::uint8_t>(value, key);
        if (key == "bit_width") field.bit_width = json_.number<std::uint32_t>(value, key);
        return key == "name" || key == "offset" || key == "bit_offset" || key == "bit_width";
      });
    }
    return fields;
  }

  [[nodiscard]] Param param(const JsonValue& object) const {
    Param param;
    std::optional<std::uint32_t> aligned;
    param.type = type(object, 0, [&](std::string_view key, const JsonValue& value) {
      if (key == "evidence") param.evidence = one_of(value, key, Evidence::source);
      if (key == "name") param.name = json_.text(value, key);
      if (key == "aligned") aligned = alignment(value, key);
      return key == "evidence" || key == "name" || key == "aligned";
    });
    require(object.HasMember("evidence"), "a parameter", "evidence");
    if (param.type->size > limits::parameter_bytes) json_.damaged("a parameter is larger than the limit");
    param.size = static_cast<std::uint32_t>(param.type->size);
    param.align = aligned.value_or(param.type->align);
    // Only a texture reference has no size, and it has no name either.
    require(param.size != 0 || param.type->name.empty(), "a parameter", "size");
    return param;
  }

  [[nodiscard]] std::vector<std::uint32_t> numbers(const JsonValue& list, std::string_view key) const {
    std::vector<std::uint32_t> numbers;
    for (const JsonValue& item : json_.array(list, key)) numbers.push_back(json_.number<std::uint32_t>(item, key));
    return numbers;
  }

  [[nodiscard]] LaunchBounds bounds(const JsonValue& object) const {
    LaunchBounds bounds;
    json_.for_each_member(object, "`bounds`", [&](std::string_view key, const JsonValue& value) {
      if (key == "maxntid" || key == "reqntid" || key == "reqnctapercluster") {
        const std::vector<std::uint32_t> sizes = numbers(value, key);
        if (sizes.size() != 3) json_.damaged(backquoted(key) + " must have three numbers");
        (key == "maxntid"   ? bounds.max_threads
         : key == "reqntid" ? bounds.required_threads
                            : bounds.cluster) = Dim3(sizes[0], sizes[1], sizes[2]);
        return true;
      }
      if (key == "maxclusterrank") bounds.max_cluster_blocks = json_.number<std::uint32_t>(value, key);
      if (key == "explicitcluster") bounds.explicit_cluster = json_.truth(value, key);
      if (key == "blocksareclusters") bounds.blocks_are_clusters = json_.truth(value, key);
      return key == "maxclusterrank" || key == "explicitcluster" || key == "blocksareclusters";
    });
    return bounds;
  }

  [[nodiscard]] RecordedLayout layout(const JsonValue& object) const {
    RecordedLayout layout;
    json_.for_each_member(object, "a layout", [&](std::string_view key, const JsonValue& value) {
      if (key == "offsets") layout.offsets = numbers(value, key);
      if (key != "gpus") return key == "offsets";
      for (const JsonValue& item : json_.array(value, key)) layout.gpus.push_back(gpu(json_.text(item, key)));
      return true;
    });
    return layout;
  }

  [[nodiscard]] std::vector<Param> params(const JsonValue& list) const {
    std::vector<Param> params;
    params.reserve(json_.array(list, "params").size());
    for (const JsonValue& item : json_.array(list, "params")) params.push_back(param(item));
    return params;
  }

  [[nodiscard]] KernelContract kernel(const JsonValue& object) const {
    KernelContract kernel;
    json_.for_each_member(object, "a kernel", [&](std::string_view key, const JsonValue& value) {
      if (key == "layouts") {
        for (const JsonValue& item : json_.array(value, key)) kernel.layouts.push_back(layout(item));
        return true;
      }
      // NOLINTBEGIN(readability-braces-around-statements)
      // clang-format off
      if (key == "name") kernel.name = json_.text(value, key);
      else if (key == "symbol") kernel.symbol = json_.text(value, key);
      else if (key == "params") kernel.params = params(value);
      else if (key == "bounds") kernel.bounds = bounds(value);
      else if (key == "declaration") kernel.declaration = json_.text(value, key);
      else if (key == "architectures") kernel.codes = codes(value, key);
      else return false;
      // clang-format on
      // NOLINTEND(readability-braces-around-statements)
      return true;
    });
    require(object.HasMember("name"), "a kernel", "name");
    require(object.HasMember("params"), "a kernel", "params");
    require(object.HasMember("symbol") || object.HasMember("declaration"), "a kernel", "symbol");
    for (const RecordedLayout& layout : kernel.layouts) {
      if (layout.offsets.size() != kernel.params.size())
        json_.damaged(backquoted(kernel.name) + " has another number of offsets than parameters");
    }
    return kernel;
  }

  [[nodiscard]] VariableContract variable(const JsonValue& object) const {
    VariableContract variable;
    json_.for_each_member(object, "a variable", [&](std::string_view key, const JsonValue& value) {
      if (key == "name") variable.name = json_.text(value, key);
      if (key == "size") variable.size = json_.number<std::uint64_t>(value, key);
      if (key == "space") variable.space = one_of(value, key, Space::constant);
      return key == "name" || key == "size" || key == "space";
    });
    for (const char* key : {"name", "size", "space"}) require(object.HasMember(key), "a variable", key);
    return variable;
  }

  [[nodiscard]] Version version(std::string_view text) const {
    const auto version = try_parse_version(text);
    if (!version) json_.damaged(fmt::format("{} is no version", backquoted(text)));
    return *version;
  }

  [[nodiscard]] ModuleContract module(const JsonValue& object) const {
    ModuleContract module;
    json_.for_each_member(object, "a module", [&](std::string_view key, const JsonValue& value) {
      if (key == "path") module.path = json_.text(value, key);
      if (key == "version") module.version = version(json_.text(value, key));
      if (key == "address_size") module.address_size = json_.number<std::uint8_t>(value, key);
      if (key == "architectures") module.codes = codes(value, key);
      if (key != "kernels" && key != "variables")
        return key == "path" || key == "version" || key == "address_size" || key == "architectures";
      if (key == "kernels") module.kernels.reserve(json_.array(value, key).size());
      for (const JsonValue& item : json_.array(value, key)) {
        if (key == "kernels") module.kernels.push_back(kernel(item));
        if (key == "variables") module.variables.push_back(variable(item));
      }
      return true;
    });
    for (const char* key : {"path", "architectures", "kernels", "variables"})
      require(object.HasMember(key), "a module", key);
    for (KernelContract& kernel : module.kernels) {
      if (kernel.codes.empty()) kernel.codes = module.codes;
    }
    return module;
  }

  const StoredJson& json_;
};

}  // namespace

ContractData read_lock(std::string_view bytes, const std::string& name) {
  const StoredJson json(bytes, name, "lock file", "ptxsig_lock", lock_format);
  return {LockReader(json).modules(), name};
}

}  // namespace ptxsig
