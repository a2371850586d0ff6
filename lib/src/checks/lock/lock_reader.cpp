#include <algorithm>
#include <utility>

#include "checks/lock/data.hpp"
#include "checks/lock/type_reader.hpp"
#include "ptxsig/limits.hpp"
#include "types/demangle.hpp"
#include "types/stable_name.hpp"

// Reads a lock file of any format.
namespace ptxsig {
namespace {

class LockReader {
 public:
  explicit LockReader(const StoredJson& json)
      : json_(json),
        file_(json, json.root(), "the file"),
        format_(file_.number<int>("ptxsig_lock")),
        types_(json, file_.take("types"), format_) {}

  ContractData read(const std::string& name) && {
    ContractData contract{{}, name, format_};
    for (const JsonValue& item : file_.array("modules")) contract.modules.push_back(module(item));
    file_.finish();
    if (contract.modules.empty()) json_.damaged("the file lacks `modules`");
    return contract;
  }

 private:
  [[nodiscard]] Arch gpu(std::string_view text) const {
    const auto arch = try_parse_arch(text);
    if (!arch) json_.damaged(fmt::format("{} is no architecture", backquoted(text)));
    return *arch;
  }

  std::vector<Code> codes(JsonObject& object) const {
    std::vector<Code> codes;
    for (const JsonValue& item : object.array("architectures")) {
      const std::string_view name = json_.text(item, "architectures");
      codes.push_back(
          {name.starts_with("compute") ? ImageKind::ptx : ImageKind::cubin, name == "compute" ? Arch{} : gpu(name)});
    }
    return codes;
  }

  std::vector<std::uint32_t> numbers(JsonObject& object, std::string_view key) const {
    std::vector<std::uint32_t> numbers;
    for (const JsonValue& item : object.array(key)) numbers.push_back(json_.number<std::uint32_t>(item, key));
    return numbers;
  }

  std::optional<Dim3> extent(JsonObject& object, const char* key) const {
    if (!object.has(key)) return std::nullopt;
    const std::vector<std::uint32_t> sizes = numbers(object, key);
    if (sizes.size() != 3) json_.wrong_type(key, "three numbers");
    return Dim3(sizes[0], sizes[1], sizes[2]);
  }

  [[nodiscard]] LaunchBounds bounds(const JsonValue& value) const {
    JsonObject object(json_, value, "`bounds`");
    const LaunchBounds bounds{.max_threads = extent(object, "maxntid"),
                              .required_threads = extent(object, "reqntid"),
                              .cluster = extent(object, "reqnctapercluster"),
                              .max_cluster_blocks = object.number<std::uint32_t>("maxclusterrank"),
                              .explicit_cluster = object.truth("explicitcluster"),
                              .blocks_are_clusters = object.truth("blocksareclusters")};
    object.finish();
    return bounds;
  }

  [[nodiscard]] RecordedLayout layout(const JsonValue& value, const KernelContract& kernel) const {
    JsonObject object(json_, value, "a layout");
    RecordedLayout layout{{}, numbers(object, "offsets")};
    for (const JsonValue& item : object.array("gpus")) layout.gpus.push_back(gpu(json_.text(item, "gpus")));
    object.finish();
    if (layout.offsets.size() != kernel.params.size())
      json_.damaged(backquoted(kernel.name) + " has another number of offsets than parameters");
    return layout;
  }

  Param param(const JsonValue& value) {
    JsonObject object(json_, value, "a parameter");
    object.require({"evidence"});
    Param param;
    param.evidence = one_of(json_, object, "evidence", Evidence::debug);
    param.type = types_.read(object, param.evidence);
    param.name = object.text("name");
    param.align = object.has("aligned") ? read_alignment(json_, object, "aligned") : param.type->align;
    param.access = {object.truth("unused"), object.truth("written"), false,
                    object.number<std::uint16_t>("access_align"), object.number<std::uint32_t>("stride")};
    object.finish();
    if (param.type->size > limits::parameter_bytes) json_.damaged("a parameter is larger than the limit");
    // Only a texture reference has no size, and it has no name either.
    if (param.type->size == 0 && !param.type->name.empty()) json_.damaged("a parameter lacks `size`");
    param.size = static_cast<std::uint32_t>(param.type->size);
    return param;
  }

  KernelContract kernel(const JsonValue& value, const ModuleContract& module) {
    JsonObject object(json_, value, "a kernel");
    object.require({"name", "params", object.has("declaration") ? "declaration" : "symbol"});
    KernelContract kernel;
    kernel.name = object.text("name");
    kernel.symbol = object.text("symbol");
    const std::span<const JsonValue> params = object.array("params");
    kernel.params.reserve(params.size());
    for (const JsonValue& item : params) kernel.params.push_back(param(item));
    kernel.declaration = object.text("declaration");
    kernel.unit = object.text("unit");
    kernel.model = {one_of(json_, object, "host", Host::linux_aarch64),
                    static_cast<std::uint8_t>(module.address_size / 8)};
    kernel.codes = object.has("architectures") ? codes(object) : module.codes;
    if (const JsonValue* stored = object.take("bounds")) kernel.bounds = bounds(*stored);
    for (const JsonValue& item : object.array("layouts")) kernel.recorded_layouts.push_back(layout(item, kernel));
    object.finish();
    return kernel;
  }

  VariableContract variable(const JsonValue& value) {
    JsonObject object(json_, value, "a variable");
    object.require({"name", "size", "space"});
    VariableContract variable{std::string(object.text("name")), one_of(json_, object, "space", Space::constant),
                              object.truth("managed"), object.number<std::uint64_t>("size"),
                              std::string(object.text("unit"))};
    if (const JsonValue* stored = object.take("holds")) {
      JsonObject type(json_, *stored, "a type");
      variable.type = types_.read(type, Evidence::ptx);
      type.finish();
    }
    object.finish();
    return variable;
  }

  ModuleContract module(const JsonValue& value) {
    JsonObject object(json_, value, "a module");
    object.require({"path", "architectures", "kernels", "variables"});
    ModuleContract module;
    module.path = object.text("path");
    if (object.has("version")) {
      const std::optional<Version> version = try_parse_version(object.text("version"));
      if (!version) json_.wrong_type("version", "a version");
      module.version = *version;
    }
    module.address_size = object.number<std::uint8_t>("address_size");
    module.codes = codes(object);
    const std::span<const JsonValue> kernels = object.array("kernels");
    module.kernels.reserve(kernels.size());
    for (const JsonValue& item : kernels) module.kernels.push_back(kernel(item, module));
    for (const JsonValue& item : object.array("variables")) module.variables.push_back(variable(item));
    object.finish();
    return module;
  }

  const StoredJson& json_;
  JsonObject file_;
  int format_;
  LockTypeReader types_;
};

// Format 1 has the names that builds make up, and some of the toolkit's variables.
void migrate_from_format_1(ModuleContract& module) {
  for (KernelContract& kernel : module.kernels) {
    std::string name = cxx::stable_name(kernel.name);
    if (!kernel.symbol.empty() && name != kernel.name && cxx::has_made_up_name(kernel.name)) {
      kernel.declaration = cxx::stable_declaration(std::exchange(kernel.symbol, {}));
    }
    kernel.name = std::move(name);
    kernel.declaration = cxx::stable_name(kernel.declaration);
  }
  std::erase_if(module.variables, [](const VariableContract& variable) { return is_toolkit_variable(variable.name); });
  for (VariableContract& variable : module.variables) variable.name = cxx::stable_name(variable.name);
}

}  // namespace

ContractData read_lock(std::string_view bytes, const std::string& name) {
  const StoredJson json(bytes, name, "lock file", "ptxsig_lock", lock_format);
  ContractData contract = LockReader(json).read(name);
  if (contract.format == 1) std::ranges::for_each(contract.modules, migrate_from_format_1);
  return contract;
}

}  // namespace ptxsig
