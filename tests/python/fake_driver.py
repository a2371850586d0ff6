"""The stand-in driver's state, as tests/driver/fake_driver.hpp declares it."""

import ctypes


class FakeDriver(ctypes.Structure):
    _fields_ = (
        ("log", ctypes.c_char * 4096),
        ("gpu", ctypes.c_int),
        ("load_result", ctypes.c_int),
        ("launch_result", ctypes.c_int),
        ("param_count", ctypes.c_int),
        ("params", ctypes.c_size_t * 16),
        ("launched", ctypes.c_char * 512),
        ("memory_type", ctypes.c_int),
        ("memory_device", ctypes.c_int),
        ("has_pageable_access", ctypes.c_int),
        ("memory_end", ctypes.c_size_t),
        ("variable_size", ctypes.c_size_t),
        ("variable", ctypes.c_ubyte * 256),
        ("kernel_milliseconds", ctypes.c_int),
        ("launched_shared", ctypes.c_uint),
    )

    def loads(self, kernel):
        """Makes the driver report the kernel's own parameters."""
        placed = [number for param in kernel.on(f"sm_{self.gpu}").params for number in (param.offset, param.size)]
        self.param_count = len(placed) // 2
        self.params[: len(placed)] = placed
        return kernel

    def calls(self):
        """What it was asked to do since the last time, loading aside."""
        lines, self.log = self.log.decode().splitlines(), b""
        return [line for line in lines if "load" not in line]
