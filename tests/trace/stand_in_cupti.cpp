#include "stand_in.hpp"

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*subscriber*/, CUpti_CallbackFunc callback, void* userdata) {
  if (subscription().callback != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  subscription().callback = callback;
  subscription().state = userdata;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle /*subscriber*/, CUpti_CallbackDomain domain,
                                CUpti_CallbackId cbid) {
  if (enable != 0 && domain == CUPTI_CB_DOMAIN_DRIVER_API) subscription().calls.insert(cbid);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** str) {
  *str = "as the test asked";
  return CUPTI_SUCCESS;
}
