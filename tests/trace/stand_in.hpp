#pragma once

#include <cupti.h>

#include <set>

// Who the stand-in driver calls back, which the stand-in CUPTI sets.
struct Subscription {
  CUpti_CallbackFunc callback = nullptr;
  void* state = nullptr;
  std::set<CUpti_CallbackId> calls;
};

Subscription& subscription();
