"""Building a framework that uses ptxsig."""

import re
import shutil

from harness import CORPUS, ROOT, run

CONSUMER = ROOT / "tests/package/consumer"
HAS_NVCC = shutil.which("nvcc") is not None
COMPILERS = ["g++", "clang++-19"]
QUICK = ["-G", "Ninja", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"]


def expect_working(folder, **options):
    assert "29 bytes, param-pointee" in run(folder / "with_cxx", CORPUS, **options).stdout
    if HAS_NVCC:
        assert run(folder / "with_nvcc", CORPUS, **options).stdout == "0041, param-kind\n"


def build_consumer(folder, compiler, *options):
    run(
        "cmake",
        "-S",
        CONSUMER,
        "-B",
        folder,
        *QUICK,
        f"-DCMAKE_CXX_COMPILER={compiler}",
        f"-DWITH_CUDA={HAS_NVCC}",
        *options,
    )
    run("cmake", "--build", folder, "--parallel", "2")
    expect_working(folder)


def expect_only_the_api(library):
    symbols = run("nm", "-C", "--defined-only", "-g", *(["-D"] if library.suffix == ".so" else []), library).stdout
    assert not re.search(r"\b(fmt::v\d+|spdlog|llvm|hwy|rapidjson|tao)::", symbols)
    if library.suffix == ".so":
        names = [line.split(" ", 2)[2] for line in symbols.splitlines() if "__cxa_get_globals" not in line]
        assert [name for name in names if not re.match(r"(\w[\w ]* for )?ptxsig(::|_[a-z_]+$)", name)] == []
        assert not re.search(r"ptxsig::(ptx|cxx|binary|Judge)::", symbols)
        declared = (ROOT / "lib/include/ptxsig/ptxsig.h").read_text().partition("static inline")[0]
        assert set(re.findall(r"\b(ptxsig_\w+)\(", declared)) <= set(names)


def expect_main_job(*command):
    assert "img::fill<float, 4u>" in run(*command, "inspect", CORPUS / "basics.ptx").stdout
    assert (
        "param-size"
        in run(*command, "check", CORPUS / "basics.ptx", "--proto", "void gain(float*, double, double)", code=1).stdout
    )
