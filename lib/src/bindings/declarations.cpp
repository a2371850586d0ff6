#include "bindings/declarations.hpp"

#include <algorithm>
#include <map>

#include "bindings/type_declarations.hpp"
#include "signature/doubts.hpp"
#include "support/text.hpp"
#include "types/identifier.hpp"
#include "types/stable_name.hpp"

namespace ptxsig::generated {
namespace {

// What holds for every build.
std::vector<Constant> bounds_of(const Kernel& kernel) {
  std::vector<Constant> bounds;
  const auto add_extent = [&](const std::string& name, std::optional<Dim3> LaunchBounds::* member) {
    const std::optional<Dim3>& extent = kernel.signature().bounds.*member;
    const auto agrees = [&](const Definition& build) { return build.entry->bounds.*member == extent; };
    if (!extent || !std::ranges::all_of(kernel.definitions(), agrees)) return;
    bounds.insert(bounds.end(), {{name + "_x", std::to_string(extent->x)},
                                 {name + "_y", std::to_string(extent->y)},
                                 {name + "_z", std::to_string(extent->z)}});
  };
  std::uint64_t most = UINT32_MAX;
  for (const Definition& build : kernel.definitions()) {
    const LaunchBounds& own = build.entry->bounds;
    if (const auto& threads = own.required_threads ? own.required_threads : own.max_threads)
      most = std::min(most, volume(*threads));
  }
  if (most != UINT32_MAX) bounds.push_back({"max_threads", std::to_string(most)});
  add_extent("block", &LaunchBounds::required_threads);
  add_extent("cluster", &LaunchBounds::cluster);
  if (const auto& triton = kernel.definitions().front().image->triton)
    bounds.push_back({"shared_bytes", std::to_string(triton->shared)});
  return bounds;
}

// A literal; empty where the type is known.
std::string_view doubt_about(const Type& type) {
  if (is_only_bytes(type)) return "only its size is known";
  if (type.role == Role::word) return "it may be an integer or an address";
  if (type.kind == Kind::pointer && (type.element == nullptr || type.element->name_is_alias))
    return "what it points to is unknown";
  return "";
}

std::string types_of(const Kernel& kernel) {
  return joined(kernel.params(), ", ", [](const Param& param) { return to_string(*param.type); });
}

class Declarer {
 public:
  Declarer(const Interface& interface, Declarations& out) : out_(out), types_(interface, out) {}

  void add_kernels(const std::vector<Kernel>& kernels) {
    // By name and symbol, so that the order of the inputs does not show. Copies that take the same arguments are one.
    std::map<std::string, std::map<std::string, std::map<std::string, std::vector<const Kernel*>>>> sorted;
    for (const Kernel& kernel : kernels) {
      const std::string layout =
          joined(kernel.params(), "", [&](const Param& param) { return types_.layout_key(*param.type); });
      sorted[cxx::stable_name(kernel.name())][kernel.symbol()][layout].push_back(&kernel);
    }
    out_.kernels.reserve(kernels.size());
    for (const auto& [name, overloads] : sorted) {
      for (const auto& [symbol, variants] : overloads) {
        for (const auto& [layout, copies] : variants) {
          const Kernel& kernel = *copies.front();
          std::string words = overloads.size() > 1 ? fmt::format("{}({})", name, types_of(kernel)) : name;
          if (variants.size() > 1) words += ' ' + kernel.architectures().front();
          add_kernel(copies, identifier_for(words), symbol + layout);
        }
      }
    }
  }

  void add_variables(const std::vector<Interface::TypedVariable>& variables) {
    std::map<std::tuple<std::string, std::string, std::uint64_t>,
             std::map<std::string, const Interface::TypedVariable*>>
        sorted;
    for (const Interface::TypedVariable& each : variables)
      sorted[{source_name(each.variable->symbol), each.variable->symbol, each.variable->size}].emplace(
          each.type ? types_.layout_key(*each.type) : "", &each);
    out_.variables.reserve(variables.size());
    for (const auto& [key, layouts] : sorted) {
      for (const auto& [layout, each] : layouts) {
        if (each->variable->size != 0 && (each->type || layouts.size() == 1))
          add_variable(std::get<0>(key), *each, layout);
      }
    }
  }

  void finish() {
    types_.finish(scope_);
    scope_.settle();
    out_.doubts = doubts_.notes();
  }

 private:
  void add_kernel(std::span<const Kernel* const> copies, const std::string& name, std::string identity) {
    const Kernel& kernel = *copies.front();
    KernelDeclaration declaration{
        name, kernel.symbol(), elided(cxx::stable_name(to_string(kernel.signature())), 400), "", {}, bounds_of(kernel)};
    for (const Kernel* copy : copies.subspan(1)) {
      if (copy->signature().bounds != kernel.signature().bounds) declaration.bounds.clear();
    }
    declaration.prototype = types_of(kernel);
    LocalScope scope;
    for (const Param& param : kernel.params()) {
      const std::size_t index = declaration.params.size();
      const std::string own =
          scope.take(param.name.empty() ? fmt::format("arg{}", index + 1) : identifier_for(param.name));
      const std::string_view doubt = doubt_about(*param.type);
      const bool is_inferred = doubt.empty() && param.evidence == Evidence::body && param.type->kind == Kind::pointer;
      declaration.params.push_back(
          {own, types_.use_of(*param.type, fmt::format("{}_{}", name, own), param.align), 0,
           std::string(is_inferred ? "as the instructions use it; it may point to larger records" : doubt)});
      if (!doubt.empty())
        doubts_.add(doubt, {kernel.name(), kernel.symbol(), index}, [&] { return kernel.location(); });
    }
    std::vector<std::string> endings{"_args", "_params", "_symbol", "_prototype"};
    for (const Constant& bound : declaration.bounds) endings.push_back('_' + bound.name);
    scope_.want(out_.kernels.emplace_back(std::move(declaration)).name, std::move(identity), std::move(endings));
  }

  void add_variable(const std::string& source, const Interface::TypedVariable& typed, const std::string& layout) {
    const Variable& variable = *typed.variable;
    const std::string name = identifier_for(cxx::stable_name(source));
    const std::string comment =
        fmt::format("{} {}: {}", variable.space == Space::constant ? "__constant__" : "__device__",
                    cxx::stable_name(source), typed.type ? to_string(*typed.type) : "only its size is known");
    const Use type = typed.type ? types_.use_of(*typed.type, name + "_value") : bytes_of(variable.size);
    VariableDeclaration& declaration =
        out_.variables.emplace_back(VariableDeclaration{name, variable.symbol, comment, type, variable.size});
    scope_.want(declaration.name, fmt::format("{} {} {}", variable.symbol, variable.size, layout),
                {"_type", "_symbol", "_size", "_variable"});
  }

  Declarations& out_;  // Its lists are reserved, so that the names in them stay where they are.
  TypeDeclarations types_;
  GlobalScope scope_;
  Doubts doubts_;
};

}  // namespace

bool Declarations::has_bit_fields() const {
  return std::ranges::any_of(types, [](const Declaration* type) {
    return std::ranges::any_of(type->accessors, [](const Accessor& accessor) { return accessor.bit_width != 0; });
  });
}

Declarations declare(const Interface& interface) {
  Declarations declarations;
  Declarer declarer(interface, declarations);
  declarer.add_kernels(interface.kernels);
  declarer.add_variables(interface.variables);
  declarer.finish();
  return declarations;
}

}  // namespace ptxsig::generated
