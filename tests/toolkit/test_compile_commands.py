"""-p: sources and their flags from compile_commands.json."""

import json
from pathlib import Path

import ptxsig as library
import pytest
from harness import PTXSIG, as_json, kernels, needs_toolkit, nvcc, ptxsig, run, verdicts, write, write_ptx

KERNEL = '#include <real.h>\nextern "C" __global__ void k(Real* p) {}'


def types(*arguments):
    return sorted({(kernel["name"], kernel["params"][0]["host"]["type"]) for kernel in kernels(*arguments)})


def write_database(*entries):
    write(
        "build/compile_commands.json", json.dumps([{"directory": str(Path("build").resolve()), **e} for e in entries])
    )


@needs_toolkit
def test_one_file_that_cmake_builds_twice():
    write("src/k.cu", KERNEL)
    write("my include/real.h", "typedef REAL Real;")
    write("src/unbuilt.cu", "#include <generated.h>\n__global__ void other() {}")
    write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.22)
        project(p CUDA)
        include_directories("my include")
        add_library(narrow STATIC src/k.cu)
        add_library(wide SHARED src/k.cu)
        add_library(unbuilt STATIC EXCLUDE_FROM_ALL src/unbuilt.cu)
        target_compile_definitions(narrow PRIVATE "REAL=unsigned short")
        target_compile_definitions(wide PRIVATE REAL=double)
        """,
    )
    run("cmake", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_CUDA_ARCHITECTURES=80")
    run("cmake", "--build", "build")
    assert types("build/libnarrow.a", "-p", "build") == [("k", "unsigned short*")]
    assert types("build/libwide.so", "-p", "build/compile_commands.json") == [("k", "double*")]
    assert types("build/libwide.so", "-p", "build", "--source", "src/k.cu") == [("k", "double*")]
    assert library.resolve("build/libwide.so", build="build").params[0].type.name == "double*"
    report = as_json("check", "build/libnarrow.a", "build/libwide.so", "-p", "build", "--fail-on", "warning")
    assert report["checked"] == 2

    write("src/host.h", "#include <real.h>\nvoid k(Real* p);")
    assert verdicts("check", "build/libnarrow.a", "build/libwide.so", "-p", "build", "--source", "src/host.h") == []
    assert "compiles src/k.cu 2 times" in run(PTXSIG, "inspect", "src/k.cu", "-p", "build").stderr
    write("src/host.h", "#include <real.h>\nvoid k(float* p);")
    assert verdicts("check", "build/libwide.so", "-p", "build", "--source", "src/host.h") == ["error param-pointee"]
    ptxsig("snapshot", "build/libwide.so", "-p", "build", "-o", "k.lock")
    write("src/k.cu", KERNEL.replace("Real*", "float*"))
    report = ptxsig("diff", "k.lock", "build/libwide.so", "-p", "build", code=1)
    assert "-p build -o k.lock" in report
    assert "src/k.cu was changed after it was built" in report


@needs_toolkit
def test_one_files_types_are_not_given_to_anothers_static_kernel():
    entries = []
    for folder, members in (("a", "int x; float y;"), ("b", "float y; int x;")):
        source = f"namespace {{ struct S {{ {members} }}; }} static __global__ void init(S s) {{}}"
        source += f"void {folder}() {{ init<<<1, 1>>>({{}}); }}"
        nvcc(source, "-c", output=f"{folder}/k.o")
        entries += [
            {"file": f"../{folder}/k.cu", "command": f"nvcc -c -o {output}"}
            for output in (f"../{folder}/k.o", "other.o")
        ]
    write_database(*entries)
    run("ar", "q", "libk.a", "a/k.o", "b/k.o")
    pack = ["pack", "libk.a", "-k", "init@1", "--format", "hex"]
    assert ptxsig(*pack, "-p", "build", "--", "{1, 2}") == "0100000000000040\n"
    for build in ([], ["-p", "build"]):
        assert "unknown" in ptxsig(*pack, *build, "--source", "b/k.cu", "--", "{1, 2}", code=2)


@needs_toolkit
def test_flags_that_define_a_macro_or_change_the_hosts_layout():
    write("k.h", '#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM\nenum E { e };\n#endif\nextern "C" __global__ void k(E e);')
    flags = ["--default-stream", "per-thread", "-Xcompiler=-fshort-enums", "-maxrregcount=32"]
    nvcc('#include "k.h"\n__global__ void k(E e) {}', "-ptx", *flags)
    write_database({"file": "../k.cu", "arguments": ["nvcc", *flags]})
    assert verdicts("check", "k.ptx", "-p", "build", "--source", "k.h") == ["warning param-size"]


@needs_toolkit
@pytest.mark.parametrize(
    "entry",
    [
        {"command": """ccache /opt/nvcc -D'REAL=unsigned char' -I "../my include" -x cu -c ../k.cpp -o k.o"""},
        {"command": r"nvcc -DREAL=int -U REAL -DPAIR=1\\,2,REAL=unsigned\ char -isystem=../my\ include -x cu ../k.cpp"},
        {"arguments": ["nvcc", "--options-file", "flags.rsp", "-x", "cu", "../k.cpp"]},
        {"arguments": ["nvcc", "-Xcompiler", "-DREAL=char,-Wall", "-include", "../first.h", "@flags.rsp", "-x=cu"]},
        {"arguments": ["clang++", "-DREAL=Pick<int, unsigned char>", "-I../my include", "-std=gnu++2a", "-x", "cuda"]},
    ],
)
def test_forms_of_commands(entry):
    write("my include/real.h", "template <class A, class B> using Pick = B;\ntypedef REAL Real;")
    write("first.h", "")
    write("build/flags.rsp", '-I"../my include"\n"-DREAL=unsigned char"\n')
    write("k.cpp", KERNEL)
    write_database({"file": "../k.cpp", **entry}, {"file": "host.cpp", "command": "c++ -c host.cpp"})
    assert types(write_ptx("k.ptx", ".entry k(.param .u64 p) {}"), "-p", "build") == [("k", "unsigned char*")]


@needs_toolkit
def test_commands_are_never_run():
    script = write("evil", "#!/bin/sh\ntouch ran ../ran\n").resolve()
    script.chmod(0o755)
    write("real.h", "typedef float Real;")
    nvcc(KERNEL, "-ptx", "-I.")
    words = [str(script), "-ccbin", str(script), f"-Xcompiler=-wrapper,{script}", "-DX=$(touch ran)", "-I`touch ran`"]
    write_database({"file": "../k.cu", "arguments": [*words, "-I..", "--run", "; touch ran"]})
    assert types("k.ptx", "-p", "build") == types("k.cu", "-p", "build") == [("k", "float*")]
    assert list(Path().rglob("ran")) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "CMAKE_EXPORT_COMPILE_COMMANDS"),
        ("[{", "damaged or truncated"),
        ("{}", "not a list"),
        ('[{"directory": ".", "file": "k.cu"}]', "neither"),
        ('[{"directory": ".", "file": "k.c", "command": "cc k.c"}]', "no CUDA source"),
    ],
)
def test_a_bad_database_is_named(content, cause):
    if content is not None:
        write("build/compile_commands.json", content)
    assert cause in ptxsig("check", write_ptx("k.ptx", ".entry k() {}"), "-p", "build", code=2)
