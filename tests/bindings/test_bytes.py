"""Programs that fill in generated signatures through the bindings, against what nvcc's own code reads."""

import random
import re
from pathlib import Path

import ptxsig as library
import pytest
from generated_structs import OPTIONS, PRELUDE, SCALARS, Record, random_records, random_value
from harness import needs_toolkit, write
from languages import BINDINGS, EACH, output_of

pytestmark = needs_toolkit
COUNT = 300

PROGRAMS = {
    "c": (
        '#include <stdio.h>\n#include "kernels.h"\n'
        "static void show(void **params, int at, int size) {{"
        'for (int i = 0; i < size; ++i) printf("%02x", ((unsigned char *)params[at])[i]);\nputs(""); }}\n'
        "int main(void) {{\n{}\n}}",
        "{{ k{n}_args a; memset(&a, 0, sizeof a);\n{fill}\nvoid **p = k{n}_params(&a); {show} }}",
    ),
    "rust": (
        "#![allow(unused_unsafe)]\nmod kernels; use kernels::*;\n"
        "unsafe fn show(params: *mut *mut core::ffi::c_void, at: usize, size: usize) {{"
        'for i in 0..size {{ print!("{{:02x}}", *(*params.add(at) as *const u8).add(i)); }} println!(); }}\n'
        "fn main() {{\n{}\n}}",
        "(|| unsafe {{ let mut a: K{n}Args = core::mem::zeroed();\n{fill}\na.with_params(|p| {{ {show} }}); }})();",
    ),
    "go": (
        'package main\nimport ("fmt"; "unsafe")\n'
        "func show(params *unsafe.Pointer, at, size int) {{"
        'fmt.Printf("%x\\n", unsafe.Slice((*byte)(unsafe.Slice(params, at+1)[at]), size)) }}\n'
        "func main() {{\n{}\n}}",
        "func() {{ var a K{n}Args\n{fill}\na.WithParams(func(p *unsafe.Pointer) {{ {show} }}) }}()",
    ),
    "csharp": (
        "using Kernels; using System;\n{}\n"
        "static unsafe void show(nint p, int at, int size) =>"
        "Console.WriteLine(Convert.ToHexString(new Span<byte>(((void**)p)[at], size)));",
        "{{ K{n}Args a = default;\n{fill}\na.WithParams(p => {{ {show} return 0; }}); }}",
    ),
    "python": (
        "import ctypes\nfrom kernels import *\n"
        "def show(params, at, size): print(ctypes.string_at(params[at], size).hex())\n{}",
        "a = K{n}Args()\n{fill}\np = a.params(); del a; {show}",
    ),
}
POINTERS = {"c": "(float *){}", "rust": "{}_usize as _", "csharp": "new({})"}
ENUMERATORS = {"c": "Mode_{}", "rust": "Mode::{}", "go": "Mode{}", "csharp": "Mode.{}", "python": "Mode.{}"}


class Filler:
    """Writes the statements that give a value to a place."""

    def __init__(self, language, bindings):
        self.language, self.count = language, 0
        setters = {
            "c": r"void (\w+)_set_(\w+)\(",
            "go": r"func \(v \*(\w+)\) Set(\w+)\(",
            "rust": r"impl (\w+) \{(?=((?:\n    .*)*))",
        }
        found = re.findall(setters.get(language, "(?!)"), bindings)
        if language == "rust":
            found = [(owner, name) for owner, body in found for name in re.findall(r"fn set_(\w+)", body)]
        self.owners = {(folded(owner), folded(name)): owner for owner, name in found}

    def field(self, name):
        return name.replace("_", "").capitalize() if self.language in ("go", "csharp") else name

    def literal(self, type_, value):
        if type_.kind == "pointer":
            return POINTERS.get(self.language, "{}").format(value)
        if type_.role == "enum":
            cased = {"c": value, "rust": value.upper(), "python": value.upper()}.get(self.language, value.capitalize())
            return ENUMERATORS[self.language].format(cased)
        if type_.kind == "bool":
            return "True" if self.language == "python" else "true"
        if type_.kind == "float":
            return f"{value}f" if self.language == "csharp" else str(value)
        return f"{value}U" if self.language == "c" and value >= 2**63 else str(value)

    def fill(self, place, type_, value):
        if type_.kind == "array":
            return [s for i, item in enumerate(value) for s in self.fill(f"{place}[{i}]", type_.element, item)]
        if not type_.fields:
            return [f"{place} = {self.literal(type_, value)};"]
        return [s for pair in zip(type_.fields, value, strict=False) for s in self.fill_field(place, type_, *pair)]

    def fill_field(self, place, type_, field, value):
        name = self.field(field.name)
        owner = self.owners.get((folded(type_.name.replace("*", "ptr")), folded(name)))
        if owner is None:
            return self.fill(f"{place}.{name}", field.type, value)
        self.count += 1
        own = f"t{self.count}"
        inner = self.fill(own, field.type, value)
        if self.language == "rust":
            start = f"#[allow(unused_assignments)] let mut {own} = {place}.{name}();"
            return [start, *inner, f"{place}.set_{name}({own});"]
        if self.language == "go":
            return [f"{own} := {place}.{name}()", *inner, f"{place}.Set{name}({own})"]
        if 0 < field.bit_width < field.type.size * 8 or field.bit_offset:
            return [f"{owner}_set_{name}(&{place}, {self.literal(field.type, value)});"]
        declared = f"{self.c_type(field.type, own)}; {owner}_get_{name}(&{place}, &{own});"
        return [declared, *inner, f"{owner}_set_{name}(&{place}, &{own});"]

    def c_type(self, type_, name):
        if type_.kind == "array":
            return self.c_type(type_.element, f"{name}[{type_.count}]")
        words = "_".join(re.findall(r"\w+", type_.name.replace("*", " ptr")))
        return f"{words.capitalize() if type_.kind == 'vector' else words if type_.fields else type_.name} {name}"


def folded(name):
    return re.sub(r"[\W_]", "", name).lower()


@pytest.fixture(scope="module")
def signatures():
    """The source of the classes, the module, and for each kernel its parameters' C++ types, values and scalars."""
    rng = random.Random(5)
    records = random_records(rng, COUNT)
    declarations = PRELUDE + "\n".join(record.text for record in records)
    probes = "".join(f'extern "C" __global__ void k{n}({r.name} s) {{}}' for n, r in enumerate(records))
    probed = library.compile(declarations + probes, **OPTIONS)

    def is_known(type_):
        inner = type_.element if type_.kind == "array" else None
        return (
            is_known(inner)
            if inner
            else type_.kind not in ("struct", "opaque")
            or (type_.fields and all(is_known(f.type) for f in type_.fields))
        )

    known = [record for n, record in enumerate(records) if is_known(probed[f"k{n}"].params[0].type)]
    assert len(known) > COUNT * 0.8
    kernels = []
    for number in range(COUNT + 10):
        types = [known[number % len(known)], *rng.sample(SCALARS, rng.randint(0, 3))]
        rng.shuffle(types)
        params = []
        for type_ in types:
            leaves = []
            params.append(
                (type_.name if isinstance(type_, Record) else type_, random_value(rng, type_, "s", leaves), leaves)
            )
        kernels.append(params)
    heads = [", ".join(f"{name} p{i}" for i, (name, _, _) in enumerate(params)) for params in kernels]
    source = "".join(f'\nextern "C" __global__ void k{n}({head}) {{}}' for n, head in enumerate(heads))
    module = library.compile(declarations + source, **OPTIONS)
    # Where nvcc lays a class out in two ways, its kernel has no types.
    typed = {n: params for n, params in enumerate(kernels) if all(is_known(p.type) for p in module[f"k{n}"].params)}
    assert len(typed) >= COUNT
    return declarations, module, typed


@EACH
def test_the_bytes_are_what_nvcc_reads(signatures, language):
    declarations, module, kernels = signatures
    write(BINDINGS[language], library.bindings(module, language, package="main" if language == "go" else "", **OPTIONS))
    filler, (program, call), calls = Filler(language, Path(BINDINGS[language]).read_text()), PROGRAMS[language], []
    for number, params in kernels.items():
        described = list(enumerate(module[f"k{number}"].params))
        fill = [
            s for i, param in described for s in filler.fill(f"a.{filler.field(f'p{i}')}", param.type, params[i][1])
        ]
        show = " ".join(f"show(p, {i}, {param.size});" for i, param in described)
        calls.append(call.format(n=number, fill="\n".join(fill), show=show))
    printed = output_of(language, program.format("\n".join(calls))).split()

    readers = []
    for (name, _, leaves), text in zip(
        [param for params in kernels.values() for param in params], printed, strict=True
    ):
        comparisons = " && ".join(f"{path} == {literal}" for path, literal in leaves)
        readers.append(f"""__global__ void read{len(readers)}() {{
          const unsigned char bytes[] = {{{", ".join(map(str, bytes.fromhex(text)))}}};
          {name} s;
          static_assert(sizeof s == sizeof bytes);
          memcpy(&s, bytes, sizeof s);
          if ({comparisons}) asm volatile("// right {len(readers)}"); else asm volatile("// wrong {len(readers)}");
        }}""")
    ptx = library.compile("\n".join([declarations, *readers]), **OPTIONS).ptx
    right, wrong = ({int(number) for number in re.findall(rf"// {word} (\d+)", ptx)} for word in ("right", "wrong"))
    assert [readers[number] for number in wrong - right] == []
    assert len(right - wrong) > len(readers) * 0.95
