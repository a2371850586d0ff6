import os
from pathlib import Path

import pytest
from harness import CORPUS, PTXSIG, kernels, needs_toolkit, ptxsig, run, verdicts, write

COMPILERS = ["nvcc", "nvrtc"]


@needs_toolkit
@pytest.mark.parametrize("source", sorted(CORPUS.glob("*.cu")), ids=lambda path: path.name)
def test_corpus_has_one_signature_under_both_compilers(source):
    def signatures(*arguments):
        return {kernel["symbol"]: kernel["params"] for kernel in kernels(*arguments, "--arch", "sm_90")}

    assert signatures(source, "--compiler", "nvcc") == signatures(source, "--compiler", "nvrtc")
    assert verdicts("check", source.with_suffix(".ptx"), "--source", source) == []


@needs_toolkit
@pytest.mark.parametrize("compiler", COMPILERS)
def test_options_reach_the_compiler_as_text(compiler):
    write("in $(touch ran) c/real.h", "using Real = REAL;")
    write("a `touch ran`/near.h", "template <class T> concept Any = true;")
    source = write(
        "a `touch ran`/k $x.cu",
        '\ufeff#include <real.h>\r\n#include "near.h"\r\nstatic_assert(sizeof TEXT == 15 && FLAG);\r\n'
        "template <Any T, int N> __global__ void add(T* sum, Real by) { *sum += by; }",
    )
    options = ["-I", "in $(touch ran) c", "-DREAL=unsigned short", '-DTEXT="$(touch ran),x"', "--std", "20"]
    done = run(
        PTXSIG,
        "inspect",
        source,
        "--compiler",
        compiler,
        *options,
        "--compiler-flag=-DFLAG",
        "--instantiate",
        "add<int, 2>",
    )
    assert "_Z3addIiLi2EEvPT_t" in done.stdout
    assert done.stderr.lower().startswith(f"compiled with {compiler} 1")
    assert not Path("ran").exists()


@needs_toolkit
@pytest.mark.parametrize("first", ["cstdint", "cuda/std/cstdint"])
def test_nvrtc_takes_the_usual_headers(first):
    headers = [
        first,
        "stdint.h",
        "cstddef",
        "cstdio",
        "cmath",
        "type_traits",
        "cuda/std/limits",
        "cuda/std/array",
        "cuda/atomic",
    ]
    headers += ["cooperative_groups.h", "cooperative_groups/reduce.h", "cuda_bf16.h", "cuda_fp8.h", "cuda.h", "mma.h"]
    body = "static_assert(std::is_same_v<cuda::std::int64_t, long> && INT64_C(1) < INT32_MAX);"
    body += 'printf("%f", std::sqrt(2.f));'
    write(
        "k.cu",
        "".join(f"#include <{name}>\n" for name in headers)
        + f"__global__ void k(std::uint64_t, __int128) {{ {body} }}",
    )
    assert [kernel["symbol"] for kernel in kernels("k.cu", "--compiler", "nvrtc", "--arch", "sm_80")] == ["_Z1kmn"]


@needs_toolkit
@pytest.mark.parametrize(
    ("compiler", "source", "extra", "advice"),
    [
        ("nvcc", 'extern "C" {\n#include <cuda_fp16.h>\n}', [], 'extern "C"'),
        ("nvrtc", 'extern "C" {\n#include <cuda_fp16.h>\n}', [], 'extern "C"'),
        ("nvrtc", "#include <vector>", [], "standard library"),
        ("nvrtc", "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }", [], "host code"),
        ("nvcc", "template <class T> __global__ void k() {}", ["--instantiate", "j<int>"], "--instantiate"),
        ("nvrtc", "template <class T> __global__ void k() {}", ["--instantiate", "j<int>"], "--instantiate"),
    ],
)
def test_failure_shows_the_log_and_the_trap(compiler, source, extra, advice):
    log, _, help_line = ptxsig("inspect", write("k.cu", source), "--compiler", compiler, *extra, code=2).partition(
        "  help: "
    )
    assert "error" in log.partition("|")[2]
    assert advice in help_line


@pytest.mark.parametrize("compiler", ["auto", *COMPILERS])
def test_says_what_to_install(compiler):
    write("k.cu", "__global__ void k() {}")
    assert "install" in ptxsig(
        "inspect", "k.cu", "--compiler", compiler, code=2, env={**os.environ, "CUDA_HOME": "nowhere"}
    )
