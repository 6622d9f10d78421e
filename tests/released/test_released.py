"""What an earlier release saved still opens, whole."""

import gzip
import json
import re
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
    """Older reports lack one figure that is worked out from the results, so it is left out."""
    report = pmucheck.report("report", path)
    if "hardware_judged" not in json.loads(path.read_text()):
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


def unpacked(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-xf", SAVED / archive, "-C", folder], check=True)
    return folder


@pytest.fixture(scope="module", params=["release.tar.xz", "release-c266a08.tar.xz"])
def release(request, tmp_path_factory):
    return unpacked(request.param, tmp_path_factory)


@pytest.fixture(scope="module")
def c266a08(tmp_path_factory):
    return unpacked("release-c266a08.tar.xz", tmp_path_factory)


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


def test_every_case_id_and_every_flag_still_exists(pmucheck, c266a08):
    names = json.loads((c266a08 / "names.json").read_text())
    today = json.loads(pmucheck("list", "--json", "-").stdout)["cases"]
    assert len(names["checks"]) == 382 and len(names["flags"]) == 16
    assert names["checks"].items() <= {case["plain_id"]: case["check"] for case in today}.items()
    for command, flags in names["flags"].items():
        usage = pmucheck(command, "--help", status=0).stdout
        assert set(flags) <= set(re.findall(r"^ +(--[a-z-]+)", usage, re.M)), command


def holds_all_of(new, old):
    """Whether `new` is `old`, but for members that objects have gained."""
    if isinstance(old, dict):
        return all(key in new and holds_all_of(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds_all_of, new, old))
    return new == old


@pytest.mark.parametrize("command, saved, status", [
    ("compare", "comparison.json", 1), ("history", "history.json", 0)])
def test_saved_reports_give_the_same_findings(pmucheck, c266a08, command, saved, status):
    done = pmucheck(command, "report.json", "later.json", "--json", "-", cwd=c266a08, status=status)
    assert holds_all_of(json.loads(done.stdout), json.loads((c266a08 / saved).read_text()))


def test_a_saved_report_serves_as_a_baseline(pmucheck, c266a08):
    result = pmucheck.result("wakeup.events.page-faults", "--baseline", c266a08 / "report.json",
                             "--profile", c266a08 / "calibrated.yaml", status=0)
    assert result["status"] == "pass"


@pytest.mark.parametrize("id", ["ring.wrap", "period.sweep.page-faults"])
def test_a_users_case_replaces_the_built_in_one_of_its_id(pmucheck, write, id):
    mine = f"- {{id: {id}, events: 'page-faults:u', period: 7, workload: page-faults, " \
        "check: known-work}\n"
    result = pmucheck.result("--cases", write("mine.yaml", mine), id)
    assert (result["check"], result["status"]) == ("known-work", "pass")
    assert result["events"][0]["attr"]["sample_period"] == 7
    twice = pmucheck("list", "--cases", write("twice.yaml", mine * 2), status=2)
    assert "is taken by the case at" in twice.stderr
