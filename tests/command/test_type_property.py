"""Generates types, changes one thing at any depth, and requires the verdict that this kind of change must get."""

import copy
import itertools
import os
import random
import re

import pytest
from command.c_types import (
    SIZES,
    Array,
    Enum,
    Function,
    Member,
    Pointer,
    Record,
    Scalar,
    declare,
    definitions,
    layout,
    leaves,
    parts,
)
from harness import as_json, ptxsig, write, write_ptx

SEED = int(os.environ.get("PTXSIG_SEED", "1"))
KERNELS = 150
NUMBERS = ["signed char", "short", "int", "int", "float", "float", "long", "double"]
serial = itertools.count()


def fresh(stem):
    return f"{stem}{next(serial)}"


def random_record(rng, depth, outer=()):
    record = Record(fresh("S"), "union" if outer and rng.random() < 0.15 else "struct")
    for _ in range(rng.randint(1, 4)):
        kind = random_type(rng, depth - 1, (*outer, record))
        repeats = rng.choice([1, 1, 2, 3]) if isinstance(kind, Scalar) else 1
        record.members += [Member(fresh("m"), copy.copy(kind) if repeats > 1 else kind) for _ in range(repeats)]
    return record


def random_type(rng, depth, outer):
    def number():
        return Scalar(rng.choice(NUMBERS))

    makers = [
        number,
        lambda: Enum(fresh("E"), {fresh("e"): value for value in range(3)}),
        lambda: Pointer(Function(number(), [number() for _ in range(rng.randint(1, 3))])),
        lambda: Pointer(rng.choice(outer)),
        lambda: Pointer(random_type(rng, depth - 1, outer)),
        lambda: Array(random_type(rng, depth - 1, outer), rng.randint(2, 3)),
        lambda: random_record(rng, depth, outer),
    ]
    return rng.choices(makers, [5, 1, 1, 1, 2, 2, 4] if depth > 0 else [5, 1, 1, 1, 0, 0, 0])[0]()


# Each of these edits one part in place, and returns whether that part was one that it can edit.


def retype_scalar(rng, part):
    if not isinstance(part, Scalar):
        return False
    part.name = rng.choice([name for name in NUMBERS if name != part.name])
    return True


def swap_fields(rng, part):
    if not is_struct(part) or len(part.members) < 2:
        return False
    a, b = rng.sample(range(len(part.members)), 2)
    part.members[a], part.members[b] = part.members[b], part.members[a]
    return True


def add_field(rng, part):
    if is_struct(part):
        part.members.insert(rng.randint(0, len(part.members)), Member(fresh("m"), Scalar(rng.choice(NUMBERS))))
    return is_struct(part)


def remove_field(rng, part):
    return is_struct(part) and len(part.members) > 1 and part.members.pop(rng.randrange(len(part.members)))


def resize_array(rng, part):
    if isinstance(part, Array):
        part.count += rng.choice([-1, 1])
    return isinstance(part, Array)


def renumber_enum(rng, part):
    if isinstance(part, Enum):
        part.values[rng.choice(list(part.values))] = 7
    return isinstance(part, Enum)


def add_indirection(rng, part):
    # A record that is one pointer to itself is the same behind any number of pointers.
    end = part
    while isinstance(end, Pointer):
        end = end.target
    if end is part or (isinstance(end, Record) and layout(end)[0] == 8):
        return False
    part.target = Pointer(part.target)
    return True


def add_function_parameter(rng, part):
    if isinstance(part, Function):
        part.params.append(Scalar("int"))
    return isinstance(part, Function)


def drop_sign(rng, part):
    if not isinstance(part, Scalar) or part.name != "int":
        return False
    part.name = "unsigned"
    return True


def erase_pointee(rng, part):
    if isinstance(part, Pointer):
        part.target = Scalar("void")
    return isinstance(part, Pointer)


def is_struct(part):
    return isinstance(part, Record) and part.keyword == "struct"


def regrouping(regroup):
    """Counts an edit of a struct's members only where every byte stays in its place."""

    def edit(rng, part):
        if not is_struct(part):
            return False
        before, members = (layout(part)[:2], leaves(part)), part.members
        start = rng.randrange(len(members))
        end = rng.randint(start + 1, len(members))
        replacement = regroup(members[start:end])
        part.members = members[:start] + replacement + members[end:] if replacement else members
        if (layout(part)[:2], leaves(part)) != before:
            part.members = members
        return part.members is not members

    edit.__name__ = regroup.__name__
    return edit


@regrouping
def wrap_in_struct(members):
    return [Member(fresh("m"), Record(fresh("S"), members=members))]


@regrouping
def unwrap_struct(members):
    return len(members) == 1 and is_struct(members[0].target) and [copy.copy(m) for m in members[0].target.members]


@regrouping
def gather_into_array(members):
    names = {member.target.name if isinstance(member.target, Scalar) else None for member in members}
    return len(names) == 1 and names <= set(SIZES) and [Member(fresh("m"), Array(members[0].target, len(members)))]


@regrouping
def spread_array(members):
    kind = members[0].target
    return (
        len(members) == 1 and isinstance(kind, Array) and [Member(fresh("m"), kind.target) for _ in range(kind.count)]
    )


@regrouping
def rename_fields(members):
    return [Member(fresh("m"), member.target) for member in members]


def rename_type(rng, part):
    if isinstance(part, Record | Enum):
        part.name = fresh("T")
    return isinstance(part, Record | Enum)


def write_build(name, types):
    entries, declarations = [], []
    for number, kind in enumerate(types):
        size, align, _ = layout(kind)
        slot = ".u64 p" if isinstance(kind, Pointer) else f".align {align} .b8 p[{size}]"
        entries.append(f".entry k{number}(.param {slot}) {{}}")
        declarations.append(f"{definitions(kind)}\nvoid k{number}({declare(kind, 'p')});")
    return write_ptx(f"{name}.ptx", "\n".join(entries)), "--source", write(f"{name}.c", "\n".join(declarations))


def findings_after(edit, code):
    rng = random.Random(f"{SEED} {edit.__name__}")
    old, new = [], []
    while len(old) < KERNELS:
        record = random_record(rng, rng.randint(1, 5))
        kind = rng.choice([record, Pointer(record)])
        changed = copy.deepcopy(kind)
        candidates = [part for part in parts(changed) if part is not changed or is_struct(part)]
        if any(edit(rng, part) for part in rng.sample(candidates, len(candidates))):
            old.append(kind)
            new.append(changed)
    ptxsig("snapshot", *write_build("old", old), "-o", "k.lock")
    return as_json("diff", "k.lock", *write_build("new", new), code=code, validate=False)["findings"]


def kernels_with(severity, findings):
    return {finding["kernel"] for finding in findings if finding["severity"] == severity}


EVERY_KERNEL = {f"k{number}" for number in range(KERNELS)}


@pytest.mark.parametrize(
    "edit",
    [
        retype_scalar,
        swap_fields,
        add_field,
        remove_field,
        resize_array,
        renumber_enum,
        add_indirection,
        add_function_parameter,
    ],
)
def test_a_change_is_an_error(edit):
    assert kernels_with("error", findings_after(edit, 1)) == EVERY_KERNEL


def test_another_sign_is_a_warning():
    assert kernels_with("warning", findings_after(drop_sign, 0)) == EVERY_KERNEL


def test_a_lost_pointee_is_a_note():
    (note,) = findings_after(erase_pointee, 0)
    assert re.match(rf"arguments of {KERNELS} kernels .*void", note["message"])


@pytest.mark.parametrize(
    "edit", [wrap_in_struct, unwrap_struct, gather_into_array, spread_array, rename_fields, rename_type]
)
def test_a_regrouping_is_nothing(edit):
    assert findings_after(edit, 0) == []
