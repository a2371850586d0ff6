import ctypes

import pytest
from harness import BUILD
from python.fake_driver import FakeDriver

STATE = FakeDriver.in_dll(ctypes.CDLL(str(BUILD / "fake_driver/libcuda.so.1")), "fake_driver")
AT_START = bytes(STATE)


@pytest.fixture(autouse=True)
def driver():
    ctypes.memmove(ctypes.addressof(STATE), AT_START, len(AT_START))
    return STATE
