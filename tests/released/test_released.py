"""What an earlier release saved still opens, whole."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
SAVED = ROOT / "fixtures/format-1"


@pytest.fixture
def saved_report(tmp_path):
    path = tmp_path / "report.json"
    path.write_bytes(gzip.decompress((SAVED / "report.json.gz").read_bytes()))
    return path


def reopened(pmucheck, path):
    """Without the one figure that is worked out from the results, which older reports lack."""
    report = pmucheck.report("report", path)
    del report["hardware_judged"]
    return report


def test_a_report_opens_whole(pmucheck, saved_report):
    assert reopened(pmucheck, saved_report) == json.loads(saved_report.read_text())


def test_every_case_keeps_its_id_and_its_check(pmucheck, saved_report):
    def checks(cases):
        return {(case["id"], case["check"]) for case in cases}
    today = json.loads(pmucheck("list", "--json", "-").stdout)["cases"]
    assert checks(json.loads(saved_report.read_text())["results"]) <= checks(today)


def test_every_limit_of_a_calibrated_profile_is_still_in_force(pmucheck):
    path = SAVED / "profile.yaml"
    for rule in yaml.safe_load(path.read_text())["rules"]:
        (limit,) = rule["set"]
        lines = pmucheck("explain", rule["when"]["case"], "--profile", path,
                         status=0).stdout.splitlines()
        (origin,) = (after for line, after in zip(lines, lines[1:]) if f" {limit} = " in line)
        assert str(path) in origin and rule["why"] in origin


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-xf", SAVED / "release.tar.xz", "-C", folder], check=True)
    return folder


def verdicts(report):
    return [(each["id"], each["status"], each["shape"]) for each in report["results"]]


def test_a_report_and_its_evidence_give_the_same_verdicts(pmucheck, release):
    saved = json.loads((release / "report.json").read_text())
    assert reopened(pmucheck, release / "report.json") == saved
    assert verdicts(pmucheck.report("check", release / "evidence")) == verdicts(saved)
    assert {"pass", "xfail", "skip"} <= {status for _, status, _ in verdicts(saved)}
    assert verdicts(pmucheck.report(
        "check", release / "evidence", "--profile", release / "arch/x86_64-intel.yaml",
        "--known-issues", release / "arch/known-issues.yaml")) == verdicts(saved)


def test_every_profile_loads(pmucheck, release):
    for path in (release / "arch").glob("*.yaml"):
        if path.stem != "known-issues":
            assert str(path) in pmucheck("explain", "period.sweep.cycles", "--profile", path,
                                         status=0).stdout


def test_every_case_loads_and_gives_the_verdict_that_it_gave(pmucheck, release, tmp_path):
    for path in (release / "cases").glob("*.yaml"):
        if path.name != "events.yaml":
            (tmp_path / path.name).write_text(path.read_text().replace("- id: ", "- id: old."))
    saved = json.loads((release / "report.json").read_text())
    listed = json.loads(pmucheck("list", "--cases", tmp_path, "old.*", "--json", "-").stdout)
    assert {"old." + each["id"] for each in saved["results"]} <= {
        case["id"] for case in listed["cases"]}
    # This kernel need not be the one that the report is of, so today's cases stand in for it.
    globs = ["continuity.[def]*.page-faults", "period.*.page-faults", "wakeup.*.page-faults",
             "loss.*.page-faults", "truth.*.page-faults"]
    old = pmucheck.report("run", "--cases", tmp_path, *("old." + glob for glob in globs))
    assert verdicts(old) == [("old." + id, *verdict)
                             for id, *verdict in verdicts(pmucheck.report("run", *globs))]


def test_a_case_whose_id_a_later_release_took_keeps_it(pmucheck, write):
    mine = "- {id: ring.wrap, events: 'page-faults:u', period: 7, workload: page-faults, " \
        "check: sample-count}\n"
    (result,) = pmucheck.report("run", "--cases", write("mine.yaml", mine), "ring.wrap")["results"]
    assert (result["check"], result["status"]) == ("sample-count", "pass")
    twice = pmucheck("list", "--cases", write("twice.yaml", mine * 2), status=2)
    assert "is taken by the case at" in twice.stderr
