"""Generated C types, laid out as the x86-64 System V ABI says."""

from dataclasses import dataclass, field

SIZES = {"signed char": 1, "short": 2, "int": 4, "unsigned": 4, "float": 4, "long": 8, "double": 8, "void": 0}


@dataclass(eq=False)
class Scalar:
    name: str


@dataclass(eq=False)
class Enum:
    name: str
    values: dict


@dataclass(eq=False)
class Pointer:
    target: object


@dataclass(eq=False)
class Array:
    target: object
    count: int


@dataclass(eq=False)
class Function:
    target: object
    params: list


@dataclass(eq=False)
class Member:
    name: str
    target: object


@dataclass(eq=False)
class Record:
    name: str
    keyword: str = "struct"
    members: list = field(default_factory=list)


def layout(kind):
    """The size, the alignment, and the offset of each member."""
    if isinstance(kind, Array):
        size, align, _ = layout(kind.target)
        return size * kind.count, align, []
    if not isinstance(kind, Record):
        size = SIZES[kind.name] if isinstance(kind, Scalar) else 4 if isinstance(kind, Enum) else 8
        return size, size, []
    end, most, offsets = 0, 1, []
    for member in kind.members:
        size, align, _ = layout(member.target)
        offsets.append(0 if kind.keyword == "union" else -(-end // align) * align)
        end, most = max(end, offsets[-1] + size), max(most, align)
    return -(-end // most) * most, most, offsets


def leaves(kind, start=0):
    """The offset of each part that is no struct or array."""
    if isinstance(kind, Array):
        return [at for n in range(kind.count) for at in leaves(kind.target, start + n * layout(kind.target)[0])]
    if isinstance(kind, Record) and kind.keyword == "struct":
        return [
            at
            for m, offset in zip(kind.members, layout(kind)[2], strict=True)
            for at in leaves(m.target, start + offset)
        ]
    return [start]


def parts(root):
    """All that can be reached, each once, and inner parts first."""
    seen, ordered = set(), []

    def visit(part):
        if part in seen:
            return
        seen.add(part)
        for inner in [*getattr(part, "members", []), *getattr(part, "params", []), getattr(part, "target", None)]:
            if inner is not None:
                visit(inner)
        ordered.append(part)

    visit(root)
    return ordered


def declare(kind, name=""):
    match kind:
        case Pointer():
            return declare(kind.target, f"(*{name})")
        case Array():
            return declare(kind.target, f"{name}[{kind.count}]")
        case Function():
            return declare(kind.target, f"{name}({', '.join(declare(param) for param in kind.params)})")
        case Record():
            return f"{kind.keyword} {kind.name} {name}"
        case Enum():
            return f"enum {kind.name} {name}"
    return f"{kind.name} {name}"


def definitions(root):
    lines = [f"{declare(part)};" for part in parts(root) if isinstance(part, Record)]
    for part in parts(root):
        if isinstance(part, Enum):
            lines.append(f"{declare(part)} {{ {', '.join(f'{n} = {v}' for n, v in part.values.items())} }};")
    defined = set()

    def define(part):
        """After all that it needs to be complete: its members, and the elements of any array."""
        if isinstance(part, Array):
            define(part.target)
        if isinstance(part, Pointer) and not isinstance(part.target, Record):
            define(part.target)
        if isinstance(part, Record) and part not in defined:
            defined.add(part)
            for member in part.members:
                define(member.target)
            lines.append(f"{declare(part)} {{ {' '.join(declare(m.target, m.name) + ';' for m in part.members)} }};")

    for part in parts(root):
        define(part)
    return "\n".join(lines)
