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
    )
