"""Generated classes, against what the compiler's own device code reads from their bytes."""

import contextlib
import random
import re

import ptxsig as library
import pytest
from generated_structs import FLAGS, OPTIONS, PRELUDE, random_records, random_value
from harness import as_json, needs_toolkit, nvcc, ptxsig, verdicts, write

pytestmark = needs_toolkit


def generated(seed, count):
    records = random_records(random.Random(seed), count)
    declarations = PRELUDE + "\n".join(record.text for record in records)
    return records, declarations, [f'extern "C" __global__ void k{n}({r.name} s)' for n, r in enumerate(records)]


def reader(number, record, packed, leaves):
    """A kernel whose comparisons the optimiser decides, leaving one of two comments."""
    comparisons = " && ".join(f"{path} == {literal}" for path, literal in leaves)
    return f"""__global__ void read{number}() {{
      const unsigned char bytes[] = {{{", ".join(map(str, packed))}}};
      {record.name} s;
      static_assert(sizeof s == sizeof bytes);
      memcpy(&s, bytes, sizeof s);
      if ({comparisons}) asm volatile("// right {number}"); else asm volatile("// wrong {number}");
    }}"""


@pytest.mark.parametrize(("compiler", "count"), [("nvcc", 1000), ("nvrtc", 150)])
def test_generated_classes_pack_to_the_bytes_that_the_compiler_reads(compiler, count):
    # The optimiser leaves a few undecided, and a few are refused; see the next test.
    records, declarations, heads = generated(5, count * 11 // 10)
    source = write("k.cu", declarations + "".join(f"\n{head} {{}}" for head in heads))
    module = library.load(source, compiler=compiler, std="20", **OPTIONS)
    rng, readers = random.Random(1), []
    for number, record in enumerate(records):
        kernel, leaves = module[f"k{number}"].on("sm_80"), []
        with contextlib.suppress(library.UnknownError):
            packed = kernel.pack(random_value(rng, record, "s", leaves))[kernel.params[0].offset :]
            readers.append(reader(number, record, packed, leaves))

    ptx = library.compile("\n".join([declarations, *readers]), compiler=compiler, std="20", **OPTIONS).ptx
    right, wrong = ({int(number) for number in re.findall(rf"// {word} (\d+)", ptx)} for word in ("right", "wrong"))
    assert [records[number].text for number in wrong - right] == []
    assert len(right - wrong) >= count


def test_a_class_that_nvcc_lays_out_in_two_ways_is_not_packed():
    """Its code reads `b` at 12, where its own offsetof, its debug information and the host have 16."""
    source = """
        struct First { int a; };
        struct Second { int z; double b; char c; __device__ Second() {} };
        struct Both : First, Second { char d; };
        extern "C" __global__ void k(Both both, double* out) { *out = both.b; }"""
    assert "unknown" in ptxsig("pack", write("k.cu", source), "--", "{1, 2, 3, 4, 5}", "0", code=2)


def test_libclang_agrees_with_the_compiler_and_a_lock_holds_it_all():
    _, declarations, heads = generated(5, 300)
    # nvcc's device code differs from g++ and clang over packed bases, and bit-fields with no name in a packed struct.
    declarations = re.sub(r"unsigned : \d+;|&& !defined __clang__|#pragma pack.*", "", declarations)
    own = library.compile(declarations + "".join(f"\n{head} {{}}" for head in heads), **OPTIONS)
    heads = [head for number, head in enumerate(heads) if own[f"k{number}"].params[0].type.fields]
    assert len(heads) > 280
    nvcc(declarations + "".join(f"\n{head} {{}}" for head in heads), "-ptx", *FLAGS)
    write("host.cuh", declarations + "".join(f"\n{head};" for head in heads))
    options = ["-DWIDE"]
    both = ["k.ptx", "--source", "k.cu", "--source", "host.cuh", *options]
    assert set(verdicts("check", *both)) <= {
        f"warning param-{what}" for what in ("size", "align", "fields")
    }  # Host code.
    assert as_json("check", *both)["checked"] == len(heads)
    ptxsig("snapshot", "k.ptx", "--source", "k.cu", *options, "-o", "k.lock")
    assert as_json("diff", "k.lock", "k.ptx", "--source", "k.cu", *options)["findings"] == []
    assert verdicts("diff", "k.lock", "k.ptx", "--source", "host.cuh", *options) == []
