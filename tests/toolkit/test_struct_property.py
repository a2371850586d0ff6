"""Generated classes: sizes and alignments against nvcc's PTX, and fields against a program that it compiled."""

import json
import random

from harness import as_json, kernels, needs_toolkit, nvcc, ptxsig, run, verdicts

COUNT = 400
SCALARS = ["char", "bool", "short", "int", "long", "float", "double", "float*", "float2", "int3", "float4", "Mode"]
INTEGERS = {"unsigned char": 8, "unsigned short": 16, "unsigned": 32, "unsigned long": 64}


def random_record(rng, number, records):
    """Its source, and the names of its fields, inherited ones included, with whether each is a bit-field."""
    is_union, is_packed = rng.random() < 0.12, rng.random() < 0.2
    small = [index for index, record in enumerate(records) if record["depth"] < 3]
    bases, fields, depth = [], {}, 0
    if not is_union and rng.random() < 0.3:
        bases.append(f"Empty{rng.randrange(2)}")
    parents = [index for index in small if not records[index]["is_union"]]
    if not is_union and not is_packed and parents and rng.random() < 0.2:
        parent = rng.choice(parents)
        bases = [f"S{parent}"]
        fields.update(records[parent]["fields"])
        depth = records[parent]["depth"] + 1
    members = []
    for index in range(rng.randint(1, 5)):
        name, form = f"f{number}_{index}", rng.random()
        fields[name] = form < 0.2
        if form < 0.2:
            integer, bits = rng.choice(list(INTEGERS.items()))
            members.append(f"{integer} {name} : {rng.randint(1, bits)};")
            continue
        type_ = rng.choice(SCALARS)
        if form < 0.4 and small:
            inner = rng.choice(small)
            type_, depth = f"S{inner}", max(depth, records[inner]["depth"] + 1)
        members.append(f"{type_} {name}{rng.choice(['', '', '', '[3]', '[2][2]'])};")
    aligned = f"__align__({rng.choice([16, 32, 64])})" if rng.random() < 0.15 else ""
    head = f"{'union' if is_union else 'struct'} {aligned} S{number} {': ' if bases else ''}{', '.join(bases)}"
    text = f"{head} {{ {' '.join(members)} }};"
    if is_packed:
        text = f"#pragma pack(push, {rng.choice([1, 2, 4])})\n{text}\n#pragma pack(pop)"
    return {"text": text, "fields": fields, "depth": depth, "is_union": is_union}


def generated(rng):
    records = []
    for number in range(COUNT):
        records.append(random_record(rng, number, records))
    declarations = "struct Empty0 {}; struct Empty1 {}; enum class Mode : short {};\n" + "\n".join(
        r["text"] for r in records
    )
    return records, declarations + "".join(
        f'\nextern "C" __global__ void k{n}(char c, S{n} s) {{}}' for n in range(COUNT)
    )


def host_offsets(records, source):
    """In bits. A bit-field's is found by setting it in zeroed memory."""
    lines = []
    for number, record in enumerate(records):
        for name, is_bits in record["fields"].items():
            place = (
                f"first_bit<S{number}>([](auto& s) {{ s.{name} = 1; }})"
                if is_bits
                else f"8 * offsetof(S{number}, {name})"
            )
            lines.append(f'printf("[\\"k{number}\\", \\"{name}\\", %zu]\\n", {place});')
    probe = """
        #include <cstdio>
        #include <cstring>
        template <class S, class F> size_t first_bit(F set) {
          static S s; memset(&s, 0, sizeof s); set(s);
          for (size_t i = 0;; ++i) if (((unsigned char*)&s)[i / 8] >> i % 8 & 1) return i;
        }"""
    nvcc(f"{source}\n{probe}\nint main() {{ {' '.join(lines)} }}", "-O0", output="probe")
    return {(kernel, name): bits for kernel, name, bits in map(json.loads, run("./probe").stdout.splitlines())}


@needs_toolkit
def test_generated_classes():
    records, source = generated(random.Random(5))
    nvcc(source)
    assert verdicts("check", "k.ptx", "--source", "k.cu") == []
    assert as_json("check", "k.ptx", "--source", "k.cu")["checked"] == COUNT
    found = {
        (kernel["name"], field["name"]): 8 * field["offset"] + field.get("bit_offset", 0)
        for kernel in kernels("k.ptx", "--source", "k.cu", validate=False)
        for field in kernel["params"][1]["host"]["fields"]
    }
    assert found == host_offsets(records, source)
    ptxsig("snapshot", "k.ptx", "--source", "k.cu", "-o", "k.lock")
    assert verdicts("diff", "k.lock", "k.ptx", "--source", "k.cu") == []
