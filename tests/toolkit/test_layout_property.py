import random

import pytest
from harness import layouts, needs_toolkit, write_ptx
from ptxas import ptx_layout

pytestmark = needs_toolkit
SCALARS = [f".{kind}{bits}" for kind in "usb" for bits in (8, 16, 32, 64)] + [".f32", ".f64", ".b128"]


def random_param(rng, name):
    align = f".align {2 ** rng.randrange(10)}"
    # Some lists end near 4352 bytes, where sm_70 to sm_89 change their base.
    length = rng.choice([rng.randint(1, 300)] * 8 + [rng.randint(3700, 4352)])
    return rng.choice(
        [
            f".param {rng.choice(SCALARS)} {name}",
            f".param {align} {rng.choice(SCALARS)} {name}",
            f".param {align} .b8 {name}[{rng.choice([str, hex])(length)}]",
            f".param {rng.choice(SCALARS)} {name}[{rng.randint(1, 9)}]",
            f".param .u64 .ptr .global {align} {name}",
            f".param .v{rng.choice('24')} .f32 {name}[2]",
            f".hidden .param .align 8 .b8 {name}[24]",
        ]
    )


@pytest.mark.parametrize("arch", ["sm_75", "sm_80", "sm_90", "sm_100", "sm_120"])
def test_offsets_equal_ptxas(arch):
    rng = random.Random(arch)
    lists = [", ".join(random_param(rng, f"p{n}") for n in range(rng.randrange(12))) for _ in range(600)]
    text = "\n".join(f".entry k{n}({params}) {{ ret; }}" for n, params in enumerate(lists))
    path = write_ptx("k.ptx", text, ".version 9.0\n.target sm_75\n.address_size 64\n")
    expected = ptx_layout(path, arch)
    assert len(expected) == len(lists)
    assert layouts(path, "--arch", arch, validate=False) == expected
