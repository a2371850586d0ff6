"""Every kind of file that holds images. These tests need no toolkit."""

import zipfile
from pathlib import Path

import pytest
from containers import ZSTD, concatenated, dll, entry, fatbin, ptx, zip_of, zstd_frame
from harness import HEADER, PTXSIG, as_json, kernels, ptxsig, run, verdicts, write

TEXT = (HEADER + ".entry k(.param .u32 n) {}\n").encode()


def test_unread_images_are_counted_and_named():
    write("k.fatbin", fatbin(entry(TEXT), entry(b"ir", kind=8), entry(b"?", kind=64)))
    assert [image["reason"] for image in as_json("inspect", "k.fatbin")["unread_images"]] == [
        "LTO IR",
        "unknown kind 64",
    ]
    assert "not read: image 2, sm_80: LTO IR" in ptxsig("inspect", "k.fatbin")
    assert verdicts("lint", "k.fatbin") == verdicts("check", "k.fatbin", "--proto", "int") == ["warning image-unread"]


def test_unpacks_only_what_is_asked_for():
    good = entry(zstd_frame(TEXT), flags=ZSTD, unpacked=len(TEXT))
    write("k.fatbin", fatbin(good, entry(b"damaged", kind=2, flags=ZSTD, unpacked=100)) + bytes(8) + fatbin(good))
    assert len(kernels("k.fatbin", "--images", "ptx")) == 2
    assert "k.fatbin(image 2): damaged" in ptxsig("inspect", "k.fatbin", code=2)


def test_every_cut_is_an_error():
    whole = fatbin(entry(TEXT))
    for length in range(4, len(whole), 7):
        assert "truncated" in ptxsig("inspect", write("cut.fatbin", whole[:length]), code=2)


def test_host_files_without_device_code():
    assert "no device code" in ptxsig("inspect", "/bin/sh", code=2)
    run("cp", "/bin/sh", write("build/k.ptx", TEXT).with_name("host.so"))
    assert len(kernels("build")) == 1
    assert "truncated" in ptxsig("inspect", write("cut.so", PTXSIG.read_bytes()[:5000]), code=2)


def names(*arguments):
    return [kernel["name"] for kernel in kernels(*arguments)]


def test_a_concatenated_fatbin():
    write("k.fatbin", fatbin(concatenated((ptx("a", 80), 80), (ptx("b", 90), 90)), entry(ptx("c"))))
    assert names("k.fatbin") == ["a", "b", "c"]
    assert "concatenated" in ptxsig("lint", "k.fatbin", "--driver", "610", code=1)


def test_a_windows_program():
    whole = dll({".text": b"code", ".rdata": b"x" + ptx("b") + b"\0", ".nv_fatb": fatbin(entry(ptx("a")))})
    assert names(write("k.dll", whole)) == ["a", "b"]
    assert "truncated" in ptxsig("inspect", write("cut.dll", whole[:-600]), code=2)
    assert "no device code" in ptxsig("inspect", write("host.exe", dll({".rdata": b"text"})), code=2)


@pytest.mark.parametrize(
    "after", [b"\0", b"next string", b".rodata{", b"../src/main.rs", b"/* \xff", b'.file"', b".global_x"]
)
def test_text_that_a_program_embeds(after):
    debug = b'.file 1 "k.cu"\n.section .debug_str { .b8 0 }\n'
    data = b"see .version 8.0 of it" + ptx("a") + after + ptx("b") + debug + after + HEADER.encode() + b"%s\0"
    write("data.bin", data + fatbin(entry(ptx("c"))))
    run(
        "objcopy",
        "--add-section",
        ".rodata.x=data.bin",
        "--set-section-flags",
        ".rodata.x=alloc,contents",
        "/bin/sh",
        "app",
    )
    assert names("app") == ["a", "b", "c"]
    assert verdicts("lint", "app") == []


def test_embedded_text_that_is_cut_is_named():
    write("k.dll", dll({".rdata": ptx("a") + ptx("b")[:-8] + b"\0"}))
    assert (names("k.dll"), verdicts("lint", "k.dll")) == (["a"], ["warning image-unread"])


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("wide", [False, True])
def test_a_wheel(method, wide, monkeypatch):
    if wide:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 0)
    members = {
        "p/__init__.py": b"MZ = 1",
        "p/a.ptx": ptx("a"),
        "__MACOSX/p/._a.ptx": b"attributes",
        "p/bin/no_ending": dll({".nv_fatb": fatbin(entry(ptx("b", 90), arch=90))}),
    }
    write("p.whl", zip_of(members, method, comment=b"PK\5\6" + b"x" * 30))
    assert names("p.whl") == ["a", "b"]
    (finding,) = as_json("lint", "p.whl", "--arch", "sm_80", code=1)["findings"]
    assert (finding["location"]["member"], finding["message"].split()[0]) == ("p/bin/no_ending",) * 2
    assert "p.whl(p/a.ptx):4:" in ptxsig("check", "p.whl", "-k", "a", "--proto", "double", code=1)


def test_one_librarys_kernel_does_not_stand_in_for_anothers():
    common, own = ptx("_Z1ki", 90), ptx("own", 80)
    wide = dll({".nv_fatb": fatbin(entry(ptx("_Z1ki")), entry(common, arch=90))})
    narrow = dll({".nv_fatb": fatbin(entry(common, arch=90)) + fatbin(entry(own))})
    write("p.whl", zip_of({"wide.dll": wide, "narrow.dll": narrow}))
    (finding,) = as_json("lint", "p.whl", "--arch", "sm_80", code=1)["findings"]
    assert (finding["kernel"], finding["location"]["member"]) == ("k", "narrow.dll")


def test_what_a_zip_file_hides_is_named():
    write("p.zip", zip_of({"a.ptx": ptx("a")}, zipfile.ZIP_BZIP2))
    write("q.zip", zip_of({"p.whl": zip_of({"a.ptx": ptx("a")}), "weights.npz": zip_of({"x": b"x"})}))
    unread = as_json("inspect", "p.zip", "q.zip")["unread_images"]
    assert [(image["member"], image["reason"]) for image in unread] == [
        ("a.ptx", "zip's compression method 12"),
        ("p.whl", "a nested archive"),
    ]


def test_a_damaged_zip_file_is_an_error():
    whole = zip_of({"a.ptx": ptx("a")}, zipfile.ZIP_STORED)
    assert "a.ptx: damaged" in ptxsig("inspect", write("p.zip", whole.replace(b".u32", b".f32")), code=2)
    for length in range(4, len(whole), 9):
        assert "truncated" in ptxsig("inspect", write("cut.zip", whole[:length]), code=2)


def test_what_an_unread_image_may_hold_is_no_error():
    ptxsig(
        "snapshot",
        write("k.fatbin", fatbin(entry(ptx("a", 90), arch=90), entry(ptx("b", 90), arch=90))),
        "-o",
        "k.lock",
    )
    write("k.fatbin", fatbin(entry(ptx("a", 90), arch=90), entry(b"tiles", kind=128)))
    for command, rule in [
        (["lint", "k.fatbin", "--arch", "sm_80"], "arch-unsupported"),
        (["check", "k.fatbin", "-k", "b"], "kernel-missing"),
        (["diff", "k.lock", "k.fatbin"], "kernel-removed"),
    ]:
        assert sorted(verdicts(*command)) == sorted(["warning image-unread", f"warning {rule}"])
    assert "guard no kernel" in ptxsig(
        "snapshot", write("k.fatbin", fatbin(entry(b"ir", kind=8))), "-o", "k.lock", code=2
    )
    assert '"b"' in Path("k.lock").read_text()


def test_all_of_a_programs_data_is_searched():
    sections = {".nv_fatb": fatbin(entry(ptx("a"))), ".data": b"table" + fatbin(entry(ptx("b"))), ".own": ptx("c")}
    assert names(write("k.dll", dll(sections))) == ["a", "b", "c"]
