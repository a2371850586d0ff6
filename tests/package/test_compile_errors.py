"""What bind and pack must refuse to compile."""

import pytest
from harness import ROOT, run, write

CASES = {
    "k.bind<float>().pack(2.0)": "would narrow",
    "k.bind<int>().pack(std::size_t{1})": "would narrow",
    "k.bind<bool>().pack(&k)": "would narrow",
    "k.bind<float*>().pack(static_cast<double*>(nullptr))": "cannot convert",
    "k.bind<int, int>().pack(1)": "one value for each",
    "k.bind<Virtual>()": "virtual members",
    "k.bind<std::string>()": "non-trivial destructor",
    "k.bind<Copied>()": "copy constructor of its own",
}


@pytest.mark.parametrize("expression", CASES)
def test_fails_with_a_readable_message(expression):
    types = "struct Virtual { virtual void f(); }; struct Copied { Copied(const Copied&); };"
    write("use.cpp", f"#include <ptxsig/bind.hpp>\n{types}\nvoid use(ptxsig::Kernel k) {{ (void){expression}; }}")
    log = run("g++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}/lib/include", "use.cpp", code=1).stderr
    first_error = next(line for line in log.splitlines() if "error" in line)
    assert "ptxsig: " in first_error
    assert CASES[expression] in first_error


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
@pytest.mark.parametrize("view", ["params()", "extra()", "bytes().data()"])
def test_warns_of_a_pointer_into_a_temporary(compiler, view):
    def warnings(statements):
        write("use.cpp", f"#include <ptxsig/bind.hpp>\nbool use(ptxsig::Binding<int> b) {{ {statements} return p; }}")
        return run(compiler, "-std=c++20", "-fsyntax-only", f"-I{ROOT}/lib/include", "use.cpp").stderr

    held, _, rest = view.partition(".")
    assert "dangl" in warnings(f"auto v = b.pack(1).{held}; auto* p = v{'.' if rest else ''}{rest};")
    assert warnings(f"auto packed = b.pack(1); auto* p = packed.{view};") == ""


@pytest.mark.parametrize("header", ["ptxsig", "module", "bind", "driver", "json_writer", "type"])
def test_an_older_standard_is_the_first_complaint(header):
    source = write("old.cpp", f"#include <ptxsig/{header}.hpp>")
    errors = run("g++", "-std=c++17", "-fsyntax-only", "-Wfatal-errors", f"-I{ROOT}/lib/include", source, code=1).stderr
    assert "need C++20" in errors
