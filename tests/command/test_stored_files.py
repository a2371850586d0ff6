"""Lock and accept files that earlier releases wrote."""

import json
import shutil
from pathlib import Path

import pytest
from harness import ROOT, as_json, ptxsig, validator, verdicts, write

STORED = ROOT / "tests/contract"


def edited(path, old, new):
    assert old in path.read_text()
    return write(path.name, path.read_text().replace(old, new))


def test_stored_files_of_format_1_still_open():
    stored = STORED / "format_1"
    validator("lock").validate(json.loads((stored / "ptxsig.lock").read_text()))
    validator("accept").validate(json.loads((stored / "accept.json").read_text()))
    arguments = ["diff", stored / "ptxsig.lock", stored / "k.ptx", "--accept", stored / "accept.json", "--source"]
    assert verdicts(*arguments, stored / "k.h") == []
    # What only the lock file remembers still counts.
    swapped = write("k.h", (stored / "k.h").read_text().replace("float lo, hi", "float hi, lo"))
    assert verdicts(*arguments, swapped) == ["error param-fields"]


def test_format_1_with_made_up_names_and_the_toolkits_variables():
    stored = STORED / "format_1_builds"
    rebuilt = write(
        "k.ptx",
        (stored / "k.ptx")
        .read_text()
        .replace("17CUB_200802_SM_800", "21CUB_200802_SM_800_900")
        .replace("3runPiE", "3runPibE")
        .replace(".global .align 4 .b8 mrg32k3aM1[2304];", "")
        .replace("walk$230", "walk$231"),
    )
    for build in (stored / "k.ptx", rebuilt):
        findings = as_json("diff", stored / "ptxsig.lock", build, "--source", stored / "k.h")["findings"]
        assert {finding["rule"] for finding in findings} == {"not-checked"}
    arguments = ["diff", stored / "ptxsig.lock", rebuilt, "--source"]
    assert verdicts(*arguments, edited(stored / "k.h", "float* weights", "int* weights")) == ["error param-fields"]
    assert verdicts(*arguments, edited(stored / "k.h", "rows, columns", "columns, rows")) == ["error param-pointee"]


def test_format_1_through_a_linked_folder():
    stored = shutil.copytree(STORED / "format_1", "cache")
    write("k.lock", (Path(stored) / "ptxsig.lock").read_text().replace('"k.ptx"', '"cache/k.ptx"'))
    Path("out").symlink_to("cache")
    shutil.copy("cache/k.ptx", "cache/other.ptx")
    assert verdicts("diff", "k.lock", "out", "--accept", "cache/accept.json") == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("row", "row", []),
        ("row, column", "column, row", ["error param-fields", "error param-pointee"]),
        ("rows : 3, columns : 5", "rows : 4, columns : 4", ["error param-pointee"]),
        ("float scale", "int scale", ["error param-pointee"]),
        ("float* weights", "double* weights", ["error param-fields"]),
        ("(float)", "(double)", ["error param-pointee"]),
        ("Width = 4", "Width = 8", ["error param-pointee"]),
    ],
)
def test_format_2_still_opens(old, new, expected):
    stored = STORED / "format_2"
    validator("lock").validate(json.loads((stored / "ptxsig.lock").read_text()))
    header = edited(stored / "k.h", old, new)
    assert verdicts("diff", stored / "ptxsig.lock", stored / "k.ptx", "--source", header) == expected


def test_a_changed_field_is_one_line_of_the_lock():
    stored = STORED / "format_2"
    before, after = (
        ptxsig("snapshot", stored / "k.ptx", "--source", header, "-o", "-").splitlines()
        for header in (stored / "k.h", edited(stored / "k.h", "Order order", "int order"))
    )
    assert [line.strip() for line in after if line not in before and "offset" in line] == [
        '{"name": "order", "offset": 16, "type": "int"}'
    ]
