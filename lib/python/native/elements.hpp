#pragma once

#include "dlpack.hpp"
#include "handles.hpp"

// The types of arrays' elements. There is one object for each, because an argument slot remembers by address the type
// that it last accepted.
namespace ptxsig::python {

const TypeRef& element_of_tensor(const dlpack::Tensor& tensor);
const TypeRef& element_of_typestr(const std::string& typestr);
const TypeRef& element_of_dtype(nb::handle dtype);

}  // namespace ptxsig::python
