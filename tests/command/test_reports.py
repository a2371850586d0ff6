import json
import re
import xml.etree.ElementTree as ET
from urllib.parse import unquote_to_bytes

import pytest
from containers import entry, fatbin, ptx
from harness import CORPUS, ROOT, as_json, ptxsig, write, write_ptx

WRONG = ["check", CORPUS / "basics.ptx", "-k", "scale", "--proto", "float*, float*, double, unsigned, bool"]
HOSTILE = 'a\x1b[2J\n::error::<b>&"%,\u202e\udcff.ptx'


def test_sarif_points_at_the_parameter():
    run = json.loads(ptxsig(*WRONG, "--format", "sarif", code=1))["runs"][0]
    assert [(result["level"], result["ruleId"]) for result in run["results"]] == [
        ("error", "param-size"),
        ("warning", "param-sign"),
    ]
    result = run["results"][0]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == "param-size"
    region = result["locations"][0]["physicalLocation"]["region"]
    line = (CORPUS / "basics.ptx").read_text().splitlines()[region["startLine"] - 1]
    assert line[region["startColumn"] - 1 :].startswith(".param .f32")


@pytest.mark.parametrize(("level", "failures"), [("error", 1), ("warning", 2)])
def test_junit_fails_what_the_exit_code_does(level, failures):
    suites = ET.fromstring(ptxsig(*WRONG, "--format", "junit", "--fail-on", level, code=1))
    assert len(suites.findall(".//failure")) == int(suites.get("failures")) == failures


def test_repeated_findings_stay_apart_and_keep_their_fingerprints():
    def report(form, *before):
        overloads = [fatbin(entry(ptx(symbol, 90), arch=90)) for symbol in ("_Z1ki", "_Z1kj")]
        write("k.fatbin", b"".join([*before, fatbin(entry(ptx("old", 75), arch=75)), *overloads]))
        return ptxsig("lint", "k.fatbin", "--arch", "sm_75,sm_80", "--format", form, code=1)

    def fingerprints(text):
        results = json.loads(text)["runs"][0]["results"]
        for result in results:
            region = result["locations"][0]["physicalLocation"]["region"]
            assert set(region) == {"startLine", "startColumn", "endLine", "endColumn"}
        return {result["partialFingerprints"]["primaryLocationLineHash"] for result in results}

    assert len({case.get("name") for case in ET.fromstring(report("junit")).iter("testcase")}) == 5
    first = fingerprints(report("sarif"))
    assert len(first) == 4
    assert first < fingerprints(report("sarif", fatbin(entry(ptx("added", 90), arch=90))))


def test_github_gives_a_line_for_each_finding():
    lines = ptxsig(*WRONG, "--format", "github", code=1).splitlines()
    assert [re.match(r"::(\w+) file=\S+,line=\d+,col=\d+,title=([\w-]+)::scale", line).groups() for line in lines] == [
        ("error", "param-size"),
        ("warning", "param-sign"),
    ]


def test_fail_on_warning_is_stricter():
    warned = [*WRONG[:-1], "float*, float*, float, unsigned, bool"]
    assert "1 warning" in ptxsig(*warned)
    assert "1 warning" in ptxsig(*warned, "--fail-on", "warning", code=1)


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github", "junit"])
def test_paths_stay_text(form):
    write_ptx(HOSTILE, ".entry k(.param .f32 a) {}")
    output = ptxsig("check", HOSTILE, "--proto", "int", "--format", form, code=1)
    assert "\x1b" not in output
    assert "\n::error" not in output
    if form == "json":
        assert json.loads(output)["findings"][0]["location"]["file"] == HOSTILE.replace("\udcff", "\ufffd")
    if form == "sarif":
        place = json.loads(output)["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]
        assert unquote_to_bytes(place["uri"]) == HOSTILE.encode(errors="surrogateescape")
    if form == "junit":
        assert '<b>&"' in ET.fromstring(output).findall(".//testcase")[1].get("classname")
    if form == "github":
        assert re.fullmatch(r"::error file=[^:,]+,line=4,col=10,title=param-kind::.*\n", output)


def test_names_stay_text_in_listings_and_errors():
    write_ptx(HOSTILE, ".entry k() {}")
    for output in (
        ptxsig("inspect", HOSTILE),
        ptxsig("inspect", HOSTILE, "-k", HOSTILE, code=1),
        ptxsig("inspect", "x" + HOSTILE, code=2),
    ):
        assert not re.search("\x1b|\u202e|\n::", output)
        assert "\\x1b[2J\\x0a" in output


def test_rules_are_listed_explained_and_documented():
    names = [rule["name"] for rule in as_json("rules")["rules"]]
    assert all(name in ptxsig("rules") for name in names)
    assert "For example" in ptxsig("rules", "param-size")
    assert "no rule" in ptxsig("rules", "size", code=2)
    assert (ROOT / "docs/rules.md").read_text() == ptxsig("rules", "--format", "markdown")
