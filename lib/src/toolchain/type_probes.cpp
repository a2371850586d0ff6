#include "toolchain/type_probes.hpp"

#include <algorithm>
#include <charconv>
#include <deque>
#include <set>

#include "support/hash.hpp"
#include "support/text.hpp"
#include "types/demangle.hpp"
#include "types/stable_name.hpp"

namespace ptxsig {
namespace {

constexpr std::string_view probe_prefix = "ptxsig_probe_";

// Each gives `void` or 0 where there is no answer, as an error would lose all the others. The symbol of ptxsig_show<T>
// spells T, its alignment and its bases, and its parameters lead to them in the DWARF.
constexpr std::string_view templates = R"(
template <class T> struct ptxsig_Is { typedef T type; };
template <class T> struct ptxsig_Bare : ptxsig_Is<T> {};
template <class T> struct ptxsig_Bare<const T> : ptxsig_Is<T> {};
template <class T> struct ptxsig_Bare<volatile T> : ptxsig_Is<T> {};
template <class T> struct ptxsig_Bare<const volatile T> : ptxsig_Is<T> {};
template <class T> struct ptxsig_Inner : ptxsig_Is<T> {};
template <class T> using ptxsig_inner = typename ptxsig_Inner<typename ptxsig_Bare<T>::type>::type;
template <class T> struct ptxsig_Inner<T*> : ptxsig_Is<ptxsig_inner<T>> {};
template <class T> struct ptxsig_Inner<T* __restrict__> : ptxsig_Is<ptxsig_inner<T>> {};
template <class T> struct ptxsig_Inner<T&> : ptxsig_Is<ptxsig_inner<T>> {};
template <class T> struct ptxsig_Inner<T&&> : ptxsig_Is<ptxsig_inner<T>> {};
template <class T> struct ptxsig_Inner<T[]> : ptxsig_Is<ptxsig_inner<T>> {};
template <class T, decltype(sizeof 0) N> struct ptxsig_Inner<T[N]> : ptxsig_Is<ptxsig_inner<T>> {};
template <int I, class F> struct ptxsig_Parameter : ptxsig_Is<void> {};
template <class A, class... B> struct ptxsig_Parameter<0, void (*)(A, B...)> : ptxsig_Is<A> {};
template <int I, class A, class... B> struct ptxsig_Parameter<I, void (*)(A, B...)> : ptxsig_Parameter<I - 1, void (*)(B...)> {};
template <class T, class = void> struct ptxsig_Alignment { enum { value = 0 }; };
template <> struct ptxsig_Alignment<void, void> { enum { value = 0 }; };
template <class T> struct ptxsig_Alignment<T, decltype(void(sizeof(T)))> { enum { value = alignof(T) }; };
template <class... Ts> struct ptxsig_List {};
template <class T, bool = ptxsig_Alignment<T>::value != 0 && __is_class(T)> struct ptxsig_Bases : ptxsig_Is<ptxsig_List<>> {};
#ifndef __CUDACC_RTC__
template <class T> struct ptxsig_Bases<T, true> { typedef ptxsig_List<__bases(T)...> type; };
#endif
template <int Alignment, class T, class... Bases> __device__ void ptxsig_show(T*, Bases*...) {}
template <class T, class = typename ptxsig_Bases<T>::type> struct ptxsig_Show;
template <class T, class... Bases> struct ptxsig_Show<T, ptxsig_List<Bases...>> {
  static constexpr auto value = &ptxsig_show<ptxsig_Alignment<T>::value, T, Bases...>;
};
namespace ptxsig_elsewhere {}
using namespace ptxsig_elsewhere;
)";

std::string name_of_parameter_probe(std::string_view symbol, std::size_t slot) {
  return fmt::format("{}{}_{}", probe_prefix, hash_of(key_in_any_build(symbol)), slot);
}

std::string name_of_type_probe(std::size_t index) { return fmt::format("{}named_{}", probe_prefix, index); }

// Behind its pointers and arrays; null where that is no class.
const Type* class_inside(const Type& type) {
  if (type.kind == Kind::pointer || type.kind == Kind::array)
    return type.element != nullptr ? class_inside(*type.element) : nullptr;
  return type.kind == Kind::structure || (type.kind == Kind::opaque && type.is_named()) ? &type : nullptr;
}

// In a symbol, nvcc writes a letter outside ASCII as "_u00f6".
bool has_escaped_letter(std::string_view name) {
  for (std::size_t at = 0; (at = name.find("_u", at)) != std::string_view::npos; at += 2) {
    const std::string_view digits = name.substr(at + 2, 4);
    if (digits.size() == 4 && digits.find_first_not_of("0123456789abcdef") == std::string_view::npos) return true;
  }
  return false;
}

class ProbeWriter {
 public:
  explicit ProbeWriter(std::span<const std::string> type_names) {
    probes_.text = templates;
    for (std::size_t i = 0; i < type_names.size(); ++i) add_variable(name_of_type_probe(i), type_names[i]);
    probes_.count = 0;  // The first build has these.
  }

  void add_kernel(const Entry& entry, const DebugKernel& kernel) {
    const auto demangled = cxx::demangle(entry.symbol);
    if (demangled && (!demangled->params || demangled->params->size() != kernel.params.size())) return;
    for (std::size_t i = 0; i < kernel.params.size(); ++i) {
      const TypeRef& type = kernel.params[i].type;
      if (type && class_inside(*type) == nullptr) continue;
      // A C++ kernel may be overloaded, but its symbol spells its types.
      const Type* spelled = demangled ? (*demangled->params)[i].get() : nullptr;
      if (spelled != nullptr &&
          (!spelled->is_named() || cxx::cannot_be_spelled(spelled->name) || has_escaped_letter(spelled->name)))
        continue;
      const std::string source =
          spelled != nullptr ? cxx::without_anonymous_scopes(spelled->name)
                             : fmt::format("ptxsig_Parameter<{}, decltype(&{})>::type", i, global(entry.symbol));
      // An earlier round may have supplied it, which nothing shows.
      if (!type || !entry.params[i].is_scalar()) add_variable(name_of_parameter_probe(entry.symbol, i), source);
      if (type) reach(*type, source);
    }
  }

  void add_global(std::string_view symbol, const Type& type) {
    const std::string name = to_string(*cxx::structured_name(symbol));
    if (class_inside(type) == nullptr || cxx::cannot_be_spelled(name)) return;
    reach(type, fmt::format("decltype({})", name == symbol ? global(name) : "::" + name));
  }

  // `source` is how source code spells the type.
  void reach(const Type& type, const std::string& source) {
    const Type* found = class_inside(type);
    if (found == nullptr || !seen_.insert(found).second) return;
    const std::string alias = fmt::format("ptxsig_t{}", seen_.size());
    probes_.text += fmt::format("using {} = ptxsig_inner<{}>;\n", alias, source);
    add_variable(fmt::format("{}{}", probe_prefix, seen_.size()), alias);

    if (!found->name_is_alias) open_.emplace_back(found, alias);
  }

  Probes finish() && {
    for (; !open_.empty(); open_.pop_front()) add_members(*open_.front().first, open_.front().second);
    return std::move(probes_);
  }

 private:
  void add_variable(const std::string& name, const std::string& type) {
    probes_.text += fmt::format("__device__ auto {0} = ptxsig_Show<{1}>::value;\n", name, type);
    ++probes_.count;
  }

  // An extern "C" name does not show its namespace. `::name` finds the stand-in only where it finds nothing else.
  std::string global(const std::string& name) {
    if (stand_ins_.insert(name).second)
      probes_.text += fmt::format("namespace ptxsig_elsewhere {{ __device__ void {}(); }}\n", name);
    return "::" + name;
  }

  void add_members(const Type& type, const std::string& alias) {
    for (const Field& field : type.fields) {
      // The members of an anonymous union are the class's own.
      if (field.name.empty()) add_members(*field.type, alias);
      const Type* inside = class_inside(*field.type);
      if (field.name.empty() || inside == nullptr || seen_.contains(inside)) continue;
      if (members_.insert(field.name).second) {
        probes_.text += fmt::format(
            "template <class T, class = void> struct ptxsig_member_{0} : ptxsig_Is<void> {{}};\n"
            "template <class T> struct ptxsig_member_{0}<T, decltype(void((ptxsig_Is<decltype(T::{0})>*)0))> "
            ": ptxsig_Is<decltype(T::{0})> {{}};\n",
            field.name);
      }
      reach(*field.type, fmt::format("ptxsig_member_{}<{}>::type", field.name, alias));
    }
  }

  Probes probes_;
  std::set<const Type*> seen_;
  std::set<std::string> stand_ins_;
  std::set<std::string> members_;
  std::deque<std::pair<const Type*, std::string>> open_;  // Classes whose members are still to be reached.
};

// Null where the probe is missing, or had no answer.
TypeRef answer_to(const std::string& probe, const DebugInfo& info) {
  const auto found = info.variables.find(probe);
  const Type* show = found != info.variables.end() ? found->second.type->element : nullptr;
  const Type* shown = show != nullptr && !show->fields.empty() ? show->fields.front().type->element : nullptr;
  return shown != nullptr && shown->kind != Kind::void_type ? TypeRef(found->second.type, shown) : nullptr;
}

}  // namespace

Probes probes_for(const TypedBuild& build, std::span<const std::string> type_names) {
  const DebugInfo& info = build.info();
  ProbeWriter writer(type_names);
  for (const Entry& entry : build.image.entries) {
    if (const DebugKernel* kernel = debug_kernel(build.image, entry)) writer.add_kernel(entry, *kernel);
  }
  for (const Variable& variable : build.image.variables) {
    const auto found = info.variables.find(variable.symbol);
    if (found != info.variables.end()) writer.add_global(variable.symbol, *found->second.type);
  }
  for (const auto& [name, type] : build.named_types) writer.reach(*type, name);
  return std::move(writer).finish();
}

std::string probes_for_names(std::span<const std::string> type_names) {
  return type_names.empty() ? "" : ProbeWriter(type_names).finish().text;
}

bool is_probe(std::string_view symbol) noexcept { return symbol.starts_with(probe_prefix); }

void learn_from_probes(const dwarf::Tree& tree, dwarf::TypeReader& types) {
  constexpr std::string_view show = "ptxsig_show<";
  for (std::uint32_t i = 0; i < tree.size(); ++i) {
    const dwarf::Node function = tree[i];
    if (function.tag() != dwarf::Tag::subprogram || !function.name().starts_with(show)) continue;
    const auto demangled = cxx::demangle(function.text(dwarf::Attribute::mips_linkage_name));
    const std::vector<dwarf::Node> params = function.children();
    if (!demangled || !demangled->params || demangled->params->size() != params.size() || params.empty()) continue;

    const dwarf::Node pointer = params.front().type();
    for (std::size_t n = 0; n < params.size(); ++n) {
      types.learn_name(params[n].type(), *(*demangled->params)[n]);
      if (n != 0) types.learn_base(dwarf::plain(pointer).type(), dwarf::plain(params[n].type()).type());
    }
    const std::string_view arguments = std::string_view(demangled->name).substr(demangled->name.find('<') + 1);
    std::uint32_t align = 0;
    std::from_chars(arguments.data(), arguments.data() + arguments.size(), align);
    if (align != 0) types.learn_alignment(dwarf::plain(pointer).type(), align);
  }
}

TypeTable take_answers(DebugInfo& info, std::span<const std::string> type_names) {
  for (auto& [symbol, kernel] : info.kernels) {
    for (std::size_t i = 0; i < kernel.params.size(); ++i) {
      Param& param = kernel.params[i];
      const TypeRef answer = param.type ? nullptr : answer_to(name_of_parameter_probe(symbol, i), info);
      if (!answer || answer->size != param.size) continue;
      param.type = answer;
      param.evidence = Evidence::source;
    }
  }
  TypeTable types;
  for (std::size_t i = 0; i < type_names.size(); ++i) {
    if (TypeRef answer = answer_to(name_of_type_probe(i), info)) types.emplace(type_names[i], std::move(answer));
  }
  std::erase_if(info.variables, [](const auto& variable) { return is_probe(variable.first); });
  return types;
}

}  // namespace ptxsig
