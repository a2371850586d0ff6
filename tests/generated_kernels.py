"""PTX kernels that take random amounts of registers and shared memory."""


def shared_declaration(rng, name, most):
    return f".shared .align {rng.choice([1, 2, 4, 8, 16, 64])} .b8 {name}[{rng.randint(1, most)}];"


def hungry_kernel(rng, name, others=()):
    """It touches memory only where its argument is not null. `others` are the module's shared variables."""
    live = rng.choice([rng.randint(1, 240), rng.randint(55, 130)])
    own = [f"s{i}" for i in range(rng.randint(0, 3))]
    bound = rng.choice(["", "", "", f".maxntid {rng.randint(1, 1024)}", f".reqntid {rng.randint(1, 16) * 32}"])
    lines = [
        f".visible .entry {name}(.param .u64 p) {bound} {{",
        f".reg .b32 r<{live}>; .reg .b64 a; .reg .pred none; // .shared .b8 comment[99];",
        *(shared_declaration(rng, variable, 15000) for variable in own),
        "ld.param.u64 a, [p]; setp.eq.u64 none, a, 0; @none ret;",
        *(
            f"st.volatile.shared.u8 [{variable}], 1;"
            for variable in [*own, *rng.sample(others, rng.randint(0, len(others)))]
        ),
        *(f"ld.volatile.global.b32 r{i}, [a+{4 * i}];" for i in range(live)),
        *(f"st.volatile.global.b32 [a+{4 * i}], r{i};" for i in range(live)),
        "ret; }",
    ]
    return "\n".join(lines)


def hungry_module(rng, count, target="sm_80"):
    names = [f"g{i}" for i in range(rng.choice([0, 2]))]
    declarations = [shared_declaration(rng, name, 1000) for name in names]
    if rng.random() < 0.5:
        declarations.append(f".extern .shared .align {rng.choice([4, 16, 128])} .b8 more[];")
    kernels = [hungry_kernel(rng, f"k{number}", names) for number in range(count)]
    return "\n".join([f".version 8.0\n.target {target}\n.address_size 64", *declarations, *kernels, ""])
