"""Runs the named suites, or all of them. Each checks its answers before it times them."""

import sys

import binary_suite
import body_suite
import command_suite
import gpu_suite
import inputs
import library_suite
import limits_suite
import ptx_suite
import scaling_suite
import trace_suite

SUITES = [
    *(ptx_suite.inspect, ptx_suite.pipes, binary_suite.libraries, binary_suite.one_gpu, binary_suite.wheels),
    *(command_suite.start, command_suite.bindings, command_suite.gate, command_suite.source, command_suite.caller),
    *(scaling_suite.scaling, limits_suite.limits, body_suite.bodies),
    *(library_suite.memory, library_suite.calls, library_suite.python, library_suite.interfaces),
    *(gpu_suite.gpu, trace_suite.trace),
]

if __name__ == "__main__":
    by_name = {suite.__name__: suite for suite in SUITES}
    if not set(sys.argv[1:]) <= set(by_name):
        sys.exit(f"usage: tools/bench/run [{'|'.join(by_name)}]...")
    inputs.FOLDER.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or by_name:
        print(f"\n== {name}")
        by_name[name]()
