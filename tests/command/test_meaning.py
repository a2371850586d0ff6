"""Changes to C++ types that keep every scalar in its place, and what each must be called."""

import pytest
from harness import as_json, ptxsig, verdicts, write, write_ptx

PRELUDE = """
struct Row {};
struct Col {};
template <class Order> struct Tile { int rows, columns; };
template <int Bits> struct Fixed { struct Value { int raw; }; };
template <int Width = 4> struct Lanes { int count; };
struct alignas(16) float4 { float x, y, z, w; };
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("struct S { int shape[4], stride[4]; };", "struct S { int shape[5], stride[3]; };", "error"),
        ("struct S : Tile<Row> {};", "struct S : Tile<Col> {};", "error"),
        ("struct S { Tile<Row> a; };", "struct S { struct { Tile<Col> a; } w; };", "error"),
        ("struct S { Fixed<8>::Value v; };", "struct S { Fixed<16>::Value v; };", "error"),
        ("struct S { Row order; int n; };", "struct S { Col order; int n; };", "error"),
        ("struct S { Lanes<> l; };", "struct S { Lanes<8> l; };", "error"),
        ("struct S { long n; float d[]; };", "struct S { long n; double d[]; };", "error"),
        ("struct S { struct { float x, y; } p[4]; };", "struct S { float x[4], y[4]; };", "note"),
        ("struct alignas(16) S { float w, x, y, z; };", "struct S { float4 q; };", "note"),
        ("struct S { float m[3][4]; };", "struct S { float m[4][3]; };", "note"),
        ("struct S { int a, reserved[3]; };", "struct S { int a, flags, reserved[2]; };", "note"),
        ("enum class S { sum, max };", "enum class S { sum, min };", "note"),
        ("struct alignas(16) S { float x, y, z, w; };", "struct S { float4 q; };", None),
        ("struct S { float m[3][4]; };", "struct S { float m[12]; };", None),
        ("struct S : Tile<Row> {};", "struct S { Tile<Row> tile; };", None),
        ("struct S { Tile<Row> a; Tile<Col> b; };", "struct S { struct { Tile<Row> a; Tile<Col> b; } w; };", None),
        ("struct S : Tile<S> {};", "struct T : Tile<T> {}; using S = T;", None),
        ("enum class S { sum };", "enum class S { sum, max };", None),
    ],
)
def test_verdict(old, new, expected):
    def build(types):
        return (
            write_ptx("k.ptx", ".entry k(.param .u64 p) {}"),
            "--source",
            write("k.hpp", f'{PRELUDE}{types} extern "C" void k(S*);'),
        )

    ptxsig("snapshot", *build(old), "-o", "k.lock")
    assert as_json("diff", "k.lock", *build(old))["findings"] == []
    findings = as_json("diff", "k.lock", *build(new), code=int(expected == "error"))["findings"]
    assert [finding["severity"] for finding in findings] == ([expected] if expected else [])


def test_char_is_unsigned_on_arm():
    kernel = write_ptx("k.ptx", ".entry _Z1kc(.param .u8 c) {}")
    arm = ["--host", "linux-aarch64"]
    assert verdicts("check", kernel, "--proto", "signed char") == []
    assert verdicts("check", kernel, "--proto", "signed char", *arm) == ["warning param-sign"]
    assert verdicts("check", kernel, "--proto", "unsigned char", *arm) == []
    assert verdicts("check", kernel, "--source", write("k.h", "void k(char c);"), *arm) == []
    assert ptxsig("pack", kernel, *arm, "--format", "hex", "--", "200") == "c8\n"
    ptxsig("pack", kernel, *arm, "--", "-1", code=1)
    ptxsig("snapshot", kernel, *arm, "-o", "k.lock")
    assert verdicts("diff", "k.lock", kernel, *arm) == []
