"""Random classes, each with code that gives its members values, and those values as `pack` takes them."""

from dataclasses import dataclass

PRELUDE = """
struct Empty0 {}; struct Empty1 {};
enum class Mode : short { low = -3, high = 300 };
#if __CUDA_ARCH__ >= 800
typedef float ByArch;
#else
typedef int ByArch;
#endif
#if (defined __NVCC__ || defined __CUDACC_RTC__) && defined WIDE && !defined __clang__
typedef double ByMacro;
#else
typedef short ByMacro;
#endif
"""
FLAGS = ["-arch=sm_80", "-DWIDE"]
OPTIONS = {"arch": "sm_80", "define": "WIDE"}  # The same, for ptxsig.
INTEGERS = {"unsigned char": 8, "signed char": 8, "unsigned short": 16, "int": 32, "unsigned": 32, "long": 64}
FLOATS = ["float", "double", "ByArch", "ByMacro"]
VECTORS = {"float2": "xy", "int3": "xyz", "float4": "xyzw"}
SCALARS = [*INTEGERS, *FLOATS, *VECTORS, "bool", "float*", "Mode"]


@dataclass
class Member:
    name: str
    type: object  # A scalar's name, or a Record.
    shape: tuple = ()
    bits: int = 0


@dataclass
class Record:
    name: str  # With its template arguments.
    text: str
    members: list  # Inherited ones first.
    depth: int
    is_union: bool


def random_member(rng, name, nestable):
    form = rng.random()
    if form < 0.25:
        integer, bits = rng.choice(list(INTEGERS.items()))
        return Member(name, integer, bits=rng.choice([bits, rng.randint(1, bits), rng.randint(1, 8)]))
    type_ = rng.choice(nestable) if form < 0.4 and nestable else rng.choice(SCALARS)
    return Member(name, type_, rng.choice([(), (), (), (), (3,), (2, 2)]) if isinstance(type_, str) else ())


def declaration(member, type_name=None):
    type_name = type_name or getattr(member.type, "name", member.type)
    bounds = "".join(f"[{length}]" for length in member.shape)
    return f"{type_name} {member.name}{bounds}{f' : {member.bits}' if member.bits else ''};"


def random_record(rng, number, earlier, may_pack):
    name, is_union, is_packed = f"S{number}", rng.random() < 0.1, rng.random() < 0.2 and may_pack
    nestable = [record for record in earlier if record.depth < 2]
    own = [random_member(rng, f"f{number}_{index}", nestable) for index in range(rng.randint(1, 5))]
    lines = [declaration(member) for member in own]
    parameters, arguments, bases, inherited = [], [], [], []
    if rng.random() < 0.3 and not own[0].bits:
        parameters.append("class T")
        arguments.append(getattr(own[0].type, "name", own[0].type))
        lines[0] = declaration(own[0], "T")
    parents = [record for record in nestable if not record.is_union]
    if not is_union and not is_packed and parents and rng.random() < 0.35:
        inherited = rng.sample(parents, min(len(parents), rng.choice([1, 1, 2])))
        if len({member.name for base in inherited for member in base.members}) < sum(len(b.members) for b in inherited):
            inherited.pop()
        bases = [base.name for base in inherited]
        if rng.random() < 0.5:  # A dependent base.
            parameters.append("class B")
            arguments.append(bases[0])
            bases[0] = "B"
    elif not is_union and rng.random() < 0.25:
        bases = [f"Empty{rng.randrange(2)}"]

    if rng.random() < 0.2:
        lines.insert(rng.randrange(len(lines)), "\n#if __CUDA_ARCH__ < 800\nlong old;\n#endif\n")
    if not is_union and rng.random() < 0.2:
        lines.insert(rng.randrange(len(lines)), f"unsigned : {rng.choice([0, 3, 32])};")
    if not is_union and rng.random() < 0.3:  # Under C++20, this gives its tail padding to a derived class.
        lines.append(f"{name}() = default;")
    template = f"template <{', '.join(parameters)}> " if parameters else ""
    aligned = f"__align__({rng.choice([16, 32, 64])})" if rng.random() < 0.1 else ""
    head = f"{template}{'union' if is_union else 'struct'} {aligned} {name} {': ' if bases else ''}{', '.join(bases)}"
    text = f"{head} {{ {' '.join(lines)} }};"
    if is_packed:
        text = f"#pragma pack(push, {rng.choice([1, 2, 4])})\n{text}\n#pragma pack(pop)"
    parts = inherited + [member.type for member in own if isinstance(member.type, Record)]
    return Record(
        name + (f"<{', '.join(arguments)}>" if arguments else ""),
        text,
        [member for base in inherited for member in base.members] + own,
        1 + max((part.depth for part in parts), default=-1),
        is_union,
    )


def random_records(rng, count, may_pack=True):
    records = []
    for number in range(count):
        records.append(random_record(rng, number, records, may_pack))
    return records


def random_value(rng, type_, path, leaves, shape=(), bits=0):
    """The value for `pack`. `leaves` gets the path of each scalar in it, and its value in C++."""
    if shape:
        return [random_value(rng, type_, f"{path}[{i}]", leaves, shape[1:]) for i in range(shape[0])]
    if isinstance(type_, Record):
        members = type_.members[:1] if type_.is_union else type_.members
        return [random_value(rng, m.type, f"{path}.{m.name}", leaves, m.shape, m.bits) for m in members]
    if type_ in VECTORS:
        return [random_value(rng, type_[:-1], f"{path}.{part}", leaves) for part in VECTORS[type_]]
    if type_ in INTEGERS:
        width = bits or INTEGERS[type_]
        value = rng.randrange(2**width) if "unsigned" in type_ else rng.randrange(-(2 ** (width - 1)), 2 ** (width - 1))
        literal = f"({type_}){value % 2**64}ull"
    elif type_ in FLOATS:
        value = literal = rng.randrange(-4000, 4000) + 0.5
    elif type_ == "Mode":
        value = rng.choice(["low", "high"])
        literal = f"Mode::{value}"
    else:
        value = True if type_ == "bool" else rng.randrange(2**48)
        literal = f"({type_}){int(value)}ull"
    leaves.append((path, literal))
    return value
