"""A saved report in each format, read back by that format's own parser where Debian has one."""

import json
import re
import subprocess
from decimal import Decimal
from xml.etree import ElementTree

import junitparser
import pytest
import tap.parser

from ..support.made_up_reports import STATUSES, result, save, save_each_status, save_hostile

FORMATS = ("json", "html", "markdown", "junit", "ktap", "kcidb", "tmt", "lava")


def convert(pmucheck, path, name):
    return pmucheck("report", path, f"--{name}", "-", status=0).stdout


def junit_suite(text):
    (suite,) = junitparser.JUnitXml.fromstring(text.encode())
    return suite


def junit_outcomes(text):
    return {case.name: "".join(type(r).__name__ for r in case.result) for case in junit_suite(text)}


def ktap_outcomes(text):
    version, rest = text.split("\n", 1)
    assert version == "KTAP version 1"
    lines = list(tap.parser.Parser().parse_text(rest))
    assert {line.category for line in lines} <= {"plan", "test", "diagnostic"}
    tests = [line for line in lines if line.category == "test"]
    assert [test.number for test in tests] == list(range(1, lines[0].expected_tests + 1))
    assert not any(test.todo for test in tests)
    return {test.description: (test.ok, test.directive.text.split(" ")[0]) for test in tests}


def kcidb_outcomes(text):
    return {t["path"].removeprefix("pmucheck."): t["status"] for t in json.loads(text)["tests"]}


def tmt_outcomes(text):
    return {each["name"].removeprefix("/"): each["result"] for each in json.loads(text)}


def lava_outcomes(text):
    assert all(re.fullmatch(r"[\w.-]+ \w+( [\d.]+ \w+)?", line) for line in text.splitlines())
    return dict(line.split()[:2] for line in text.splitlines())


# Each format's reader, and what it should find for pass, fail, xfail, skip and error.
CONSUMERS = {
    "junit": (junit_outcomes, ["", "Failure", "Skipped", "Skipped", "Error"]),
    "ktap": (
        ktap_outcomes,
        [(True, ""), (False, ""), (True, "XFAIL"), (True, "SKIP"), (False, "ERROR")],
    ),
    "kcidb": (kcidb_outcomes, ["PASS", "FAIL", "FAIL", "SKIP", "ERROR"]),
    "tmt": (tmt_outcomes, ["pass", "fail", "info", "skip", "error"]),
    "lava": (lava_outcomes, ["pass", "fail", "skip", "skip", "fail"]),
}


@pytest.mark.parametrize("name", CONSUMERS)
def test_each_status_reaches_the_consumer(pmucheck, tmp_path, name):
    read, outcomes = CONSUMERS[name]
    text = convert(pmucheck, save_each_status(tmp_path / "r.json"), name)
    assert read(text) == {f"case.{status}": word for status, word in zip(STATUSES, outcomes)}


@pytest.mark.parametrize("name", CONSUMERS)
def test_an_incomplete_run_has_an_error(pmucheck, tmp_path, name):
    read, outcomes = CONSUMERS[name]
    path = save(tmp_path / "r.json", [result("a", "pass")], complete=False, running="b")
    assert read(convert(pmucheck, path, name)) == {
        "a": outcomes[0],
        "harness.incomplete": outcomes[-1],
    }


@pytest.mark.parametrize("name", ["html", "markdown"])
def test_an_incomplete_run_says_so_to_people(pmucheck, tmp_path, name):
    path = save(tmp_path / "r.json", [result("a", "pass")], complete=False, running="b")
    text = convert(pmucheck, path, name)
    assert "Cut short: " in text and "cut short in b" in text and "Nothing failed" not in text


@pytest.mark.parametrize("name", CONSUMERS)
def test_hostile_text_changes_no_outcome(pmucheck, tmp_path, name):
    read, outcomes = CONSUMERS[name]
    text = convert(pmucheck, save_hostile(tmp_path / "r.json", "error"), name)
    assert read(text) == {"case.one": outcomes[4], "case.two": outcomes[3]}
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028]", text)


def test_hostile_text_stays_text_in_markdown(pmucheck, tmp_path):
    reports = [save_hostile(tmp_path / f"{s}.json", s) for s in ("pass", "fail", "xfail")]
    for text in (
        convert(pmucheck, reports[1], "markdown"),
        pmucheck("compare", *reports, "--markdown", "-", status=1).stdout,
    ):
        html = subprocess.check_output(
            ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink"], input=text, text=True
        )
        page = ElementTree.fromstring(f"<body>{html}</body>")
        tags = [element.tag for element in page.iter()]
        assert set(tags) <= set("body h2 h3 p strong table thead tbody tr th td code".split())
        assert tags.count("strong") == 1
        quoted = [code.text for code in page.iter("code") if "<script>" in code.text]
        assert quoted and all(re.search(r"\\(134)?\| # TODO .* end", each) for each in quoted)


def test_junit_counts_and_explains(pmucheck, tmp_path):
    suite = junit_suite(convert(pmucheck, save_each_status(tmp_path / "r.json"), "junit"))
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (5, 1, 1, 2)
    assert [outcome.message for case in suite for outcome in case.result][:2] == [
        "the reason of case.fail",
        "xfail: the reason of case.xfail",
    ]
    assert {each.name: each.value for each in suite.properties()}["kernel"] == "6.12.1"


def test_kcidb_tests_belong_to_the_given_build(pmucheck, tmp_path, monkeypatch):
    monkeypatch.setenv("PMUCHECK_KCIDB_BUILD_ID", "our_lab:build:7")
    first, second = (
        save_each_status(tmp_path / f"{day}.json", started=f"2026-01-0{day}T10:00:00Z")
        for day in (1, 2)
    )
    sent = [json.loads(convert(pmucheck, path, "kcidb")) for path in (first, first, second)]
    assert sent[0] == sent[1] and sent[0]["version"] == {"major": 5, "minor": 3}
    tests = sent[0]["tests"] + sent[2]["tests"]
    assert len({test["id"] for test in tests}) == 10
    assert {(t["id"].split(":")[0], t["origin"], t["build_id"]) for t in tests} == {
        ("our_lab", "our_lab", "our_lab:build:7")
    }
    assert tests[0]["start_time"] == "2026-01-01T10:00:00+00:00"


def test_kcidb_and_tmt_keep_to_their_consumers_keys_and_patterns(pmucheck, write, tmp_path):
    recording = tmp_path / "a b.é.data"
    recording.write_bytes((pmucheck.source / "fixtures/hard-recordings/faults.data").read_bytes())
    pmucheck("check", recording, recording, "--json", tmp_path / "check.json", status=0)
    pmucheck("run", "period.sweep.*", "--label", "lpar 7", "--json", tmp_path / "run.json")
    for path in (tmp_path / "check.json", tmp_path / "run.json", save_hostile(tmp_path / "h.json")):
        for test in json.loads(convert(pmucheck, str(path), "kcidb"))["tests"]:
            assert set(test) <= {"id", "build_id", "origin", "path", "status", "comment", "misc",
                                 "log_excerpt", "duration", "environment", "start_time"}
            assert re.fullmatch(r"[\w-]+(\.[\w-]+)*", test["path"], re.ASCII)
            assert "\0" not in test["comment"] + test["log_excerpt"]
            assert len(test["log_excerpt"]) <= 16384 and set(test["environment"]) == {"misc"}
        for each in json.loads(convert(pmucheck, str(path), "tmt")):
            assert set(each) == {"name", "result", "note", "duration"} and each["name"][0] == "/"
            assert re.fullmatch(r"\d{2,}(:[0-5]\d){2}", each["duration"])


def test_a_bad_kcidb_build_spares_the_other_formats(pmucheck, tmp_path, monkeypatch):
    monkeypatch.setenv("PMUCHECK_KCIDB_BUILD_ID", "Our Lab")
    path, lava = save_each_status(tmp_path / "r.json"), tmp_path / "lava"
    done = pmucheck("report", path, "--kcidb", "-", "--lava", str(lava), status=2)
    assert "give ORIGIN:TEXT" in done.stderr and lava.exists()


def test_lava_carries_a_measurement_and_tmt_a_duration(pmucheck, tmp_path):
    one = result("a", "pass", metrics={"share": 2e-5}, least_effects={"share": 1}, seconds=3725)
    path = save(tmp_path / "r.json", [one])
    _, _, measurement, unit = convert(pmucheck, path, "lava").split()
    assert (Decimal(measurement), unit) == (Decimal("0.00002"), "share")
    assert json.loads(convert(pmucheck, path, "tmt"))[0]["duration"] == "01:02:05"


def test_a_saved_report_gives_what_the_run_gave(pmucheck, tmp_path):
    flags = [word for name in FORMATS for word in (f"--{name}", str(tmp_path / name))]
    pmucheck("run", "period.sweep.page-faults", "group.agreement.cycles", *flags)
    for name in FORMATS:
        assert convert(pmucheck, str(tmp_path / "json"), name) == (tmp_path / name).read_text()


def test_the_table_is_the_default(pmucheck, tmp_path):
    table = pmucheck("report", save_each_status(tmp_path / "r.json"), status=0).stdout
    assert re.search(r"^fail +case\.fail +the reason of case\.fail$", table, re.MULTILINE)


@pytest.mark.parametrize(
    "spoil, cause",
    [
        (lambda text: text[:-20], "damaged or not JSON"),
        (lambda text: "[]", "not a report"),
        (lambda text: text.replace('"schema": 1', '"schema": 2'), "use a newer pmucheck"),
        (lambda text: text.replace('"status": "pass"', '"status": "good"'), "not a status"),
        (lambda text: text.replace('"case.fail"', '"case.pass"'), "stands twice"),
        (lambda text: text.replace('"case.fail"', '"../x y"'), "dot-separated parts"),
        (lambda text: text.replace('"case.fail"', '"a..b"'), "dot-separated parts"),
        (lambda text: text.replace('"6.12.1"', "6.12"), "damaged"),
    ],
)
def test_a_damaged_report_gets_one_error(pmucheck, tmp_path, spoil, cause):
    path = tmp_path / "r.json"
    save_each_status(path)
    path.write_text(spoil(path.read_text()))
    for command in (["report"], ["compare", save_each_status(tmp_path / "sound.json")]):
        done = pmucheck(*command, str(path), status=2)
        (line,) = done.stderr.splitlines()
        assert cause in line and "r.json" in line and not done.stdout


def test_an_input_is_never_overwritten(pmucheck, tmp_path):
    path = save_each_status(tmp_path / "r.json")
    for command in (["report", path], ["compare", path, path]):
        done = pmucheck(*command, "--html", f"{tmp_path}/./r.json", status=2)
        assert "would overwrite" in done.stderr
    assert json.loads((tmp_path / "r.json").read_text())["schema"] == 1
