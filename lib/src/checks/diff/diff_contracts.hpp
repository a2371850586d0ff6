#pragma once

#include "checks/lock/data.hpp"

namespace ptxsig {

// As in DiffReport. Neither is sorted.
struct ContractChanges {
  Findings findings;
  Findings blind_spots;
};

ContractChanges diff_contracts(const ContractData& before, const ContractData& after);

}  // namespace ptxsig
