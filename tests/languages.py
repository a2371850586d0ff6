"""Building and linting programs in the languages that bindings are for."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from harness import BUILD, ROOT, run, write

PREFIX = ROOT / "build/languages"
PATH = f"{PREFIX}/bin:{PREFIX}/lib/dotnet:{BUILD}/bin:{os.environ['PATH']}"
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name not in ("LD_PRELOAD", "PYTHONPATH")},
    "PATH": PATH,
    "CC": "gcc",
    "CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER": "gcc",
    "GOTOOLCHAIN": "local",
    "GOFLAGS": "-buildvcs=false",
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_NOLOGO": "1",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "MSBUILDDISABLENODEREUSE": "1",
}
COMPILERS = {"c": "gcc", "rust": "rustc", "go": "go", "csharp": "dotnet", "python": sys.executable}
BINDINGS = {"c": "kernels.h", "rust": "kernels.rs", "go": "kernels.go", "csharp": "Kernels.cs", "python": "kernels.py"}
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
RUSTC = ["rustc", "--edition=2021", "-Clinker=gcc"]
PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
  <OutputType>Exe</OutputType><TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
  <AllowUnsafeBlocks>true</AllowUnsafeBlocks><TreatWarningsAsErrors>true</TreatWarningsAsErrors>
  <UseAppHost>false</UseAppHost><NuGetAudit>false</NuGetAudit><UseSharedCompilation>false</UseSharedCompilation>
</PropertyGroup></Project>"""


def has(language):
    return shutil.which(COMPILERS[language], path=PATH) is not None


def needs(language):
    return pytest.mark.skipif(not has(language), reason=f"needs {COMPILERS[language]}")


EACH = pytest.mark.parametrize("language", [pytest.param(name, marks=needs(name)) for name in COMPILERS])


def tool(*command, code=0, **variables):
    return run(*command, code=code, env=ENVIRONMENT | variables)


def output_of(language, program):
    """Builds the program with the bindings in the working directory, which must pass the usual linters, and runs it."""
    if language == "c":
        tool("g++", "-std=c++11", *STRICT, "-fsyntax-only", write("header.cpp", '#include "kernels.h"\n'))
        tool("gcc", "-std=c11", *STRICT, write("main.c", program), "-o", "main")
    elif language == "rust":
        tool("rustfmt", "--edition=2021", "--check", "kernels.rs")
        tool("clippy-driver", "--edition=2021", "--crate-type=lib", "--emit=metadata", "-Dwarnings", "kernels.rs")
        tool(*RUSTC, "-Dwarnings", write("main.rs", program))
    elif language == "go":
        write("go.mod", "module example\ngo 1.21\n")
        write("main.go", program)
        assert tool("gofmt", "-d", "kernels.go").stdout == ""
        tool("go", "vet", ".")
        tool("go", "build", "-o", "main")
    elif language == "csharp":
        write("Main.cs", program)
        write("nuget.config", "<configuration><packageSources><clear/></packageSources></configuration>")
        tool("dotnet", "build", "-v:q", write("main.csproj", PROJECT), "-o", "out")
        # The formatter passes over what says that it is generated.
        write("plain/Kernels.cs", Path("Kernels.cs").read_text().partition("\n")[2])
        tool("dotnet", "format", "whitespace", "plain", "--folder", "--verify-no-changes")
        return tool("dotnet", "out/main.dll").stdout
    else:
        for check in (["check"], ["format", "--diff"]):
            tool(sys.executable, "-m", "ruff", *check, "--isolated", "kernels.py")
        return tool(sys.executable, "-W", "error", write("main.py", program)).stdout
    return tool("./main").stdout
