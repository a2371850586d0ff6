#pragma once

#include <functional>

#include "checks/lock/data.hpp"

// Finds which kernel or variable of the new side is which of the old side.
namespace ptxsig {

template <class Item>
struct Placed {
  const ModuleContract* module;
  std::string_view path;
  const Item* item;
};

using PlacedKernel = Placed<KernelContract>;
using PlacedVariable = Placed<VariableContract>;

// The items of one name. Those that found no partner are left in `before` and `after`.
template <class Item>
struct Namesakes {
  std::vector<Placed<Item>> before, after;
  std::vector<std::pair<Placed<Item>, Placed<Item>>> pairs;
};

// What the new side's module is called, for comparing with the old side's.
const std::string& path_against(const ContractData& before, const ModuleContract& module);

void pair_kernels(const ContractData& before, const ContractData& after,
                  const std::function<void(const Namesakes<KernelContract>&)>& visit);
void pair_variables(const ContractData& before, const ContractData& after,
                    const std::function<void(const Namesakes<VariableContract>&)>& visit);

}  // namespace ptxsig
