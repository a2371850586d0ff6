"""Arrays that follow the protocols' specifications, with addresses that nothing reads."""

import ctypes

import numpy as np


class InterfaceArray:
    def __init__(self, typestr="<f4", address=0x1000, read_only=False, shape=(2, 3), **more):
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": shape,
            "typestr": typestr,
            "data": (address, read_only),
            **more,
        }


class DlpackArray:
    """A NumPy array's capsule, with the device in it changed to CUDA."""

    def __init__(self, array, device=0):
        self.array, self.device, self.streams = array, device, []

    def __dlpack_device__(self):
        return 2, self.device

    def __dlpack__(self, *, stream=None, max_version=None, copy=None):
        self.streams.append(stream)
        capsule = np.asarray(self.array).__dlpack__(max_version=max_version)
        get_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )
        # After the version, context, deleter, flags and data pointer.
        (ctypes.c_int32 * 2).from_address(get_pointer(capsule, b"dltensor_versioned") + 40)[:] = (
            self.__dlpack_device__()
        )
        return capsule


class JaxArray(DlpackArray):
    """Its interface is of version 2, and alone says that the array is read-only."""

    def __init__(self, array):
        super().__init__(array)
        self.__cuda_array_interface__ = {**array.__array_interface__, "version": 2, "data": (array.ctypes.data, True)}
