"""What a run ends with, and a team's own known issues."""

import json
import os
import pty
import re
import subprocess

import pytest

from ..support.runs import OUTLIER_CASE, outlier_profile
from ..support.made_up_reports import result, save

QUICK = "period.sweep.page-faults"


@pytest.fixture
def broken(write):
    """Arguments of a run in which one fault shows in three cases, on any kernel."""
    cases = [{**OUTLIER_CASE, "id": f"own.{name}"} for name in "abc"]
    return ["run", "own.*", "--cases", write("cases.yaml", json.dumps(cases)),
            "--profile", write("strict.yaml", json.dumps(outlier_profile(0)))]


def test_a_fault_is_named_once_with_whom_it_hurts_and_what_to_do(pmucheck, broken):
    verdict = pmucheck(*broken, "--quiet", status=1).stdout
    assert verdict.count("fail: ") == 1 and "(own.a and 2 other cases)" in verdict
    assert "FAILED: 1 fault." in verdict
    rerun = re.search(r"Hurts .*\. New\. Next: (.*)", verdict)[1]
    assert subprocess.run(rerun, shell=True, capture_output=True).returncode == 1


def test_the_verdict_has_at_most_fifteen_lines(pmucheck, tmp_path):
    results = [result(f"{status}.{number}", status, shape=f"s{number}", remedy=f"r{number}")
               for status in ("fail", "xfail", "skip") for number in range(40)]
    verdict = pmucheck("report", save(tmp_path / "r.json", results), "--quiet").stdout
    assert len(verdict.splitlines()) == 15 and "FAILED: 40 faults" in verdict


def test_a_run_of_software_events_does_not_pass_for_a_test_of_the_hardware(pmucheck, tmp_path):
    done = pmucheck("run", QUICK, "--quiet", "--json", tmp_path / "r.json", "--markdown",
                    tmp_path / "r.md", "--html", tmp_path / "r.html", status=0)
    assert json.loads((tmp_path / "r.json").read_text())["hardware_judged"] == 0
    for text in (done.stdout.splitlines()[-1], (tmp_path / "r.md").read_text(),
                 (tmp_path / "r.html").read_text()):
        assert "no hardware pmu was tested" in text.lower()


def test_on_a_terminal_progress_replaces_the_passes(pmucheck):
    ours, theirs = pty.openpty()
    subprocess.run([pmucheck.path, "run", QUICK], stdout=theirs, check=True,
                   env={**os.environ, "TERM": "xterm", "NO_COLOR": "1"})
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert f"[1/1] {QUICK}\r\x1b[K" in shown and "exact at" not in shown
    assert "exact at" in pmucheck("run", QUICK).stdout


def test_excluded_cases_are_left_out(pmucheck, broken):
    report = pmucheck.report(*broken, "--exclude", "own.[ab]", "--exclude", "typo.*")
    assert [each["id"] for each in report["results"]] == ["own.c"]
    assert "'typo.*' matches no case" in report["warnings"][0]


def test_the_entry_that_is_printed_makes_the_failure_known(pmucheck, broken, write):
    entry = re.search(r"^ *- case:.*?ticket: TICKET\n", pmucheck(*broken).stdout, re.M | re.S)[0]
    mine = write("mine.yaml", entry.replace("TICKET", "BUG-7"))
    verdict = pmucheck(*broken, "--add-known-issues", mine, "--quiet", status=0).stdout
    assert "Known: BUG-7" in verdict and "1 known fault" in verdict


@pytest.mark.parametrize("release, stream", [
    ("5.14.0-427.13.1.el9_4.s390x", "5.14.0-*.el9*"), ("6.12.43+deb13-amd64", "6.12.*")])
def test_the_entry_that_is_printed_holds_for_the_later_builds(pmucheck, broken, write, release,
                                                              stream):
    report = pmucheck.report(*broken)
    report["machine"]["kernel"] = release
    text = pmucheck("report", write("report.json", json.dumps(report))).stdout
    assert stream in re.search("match: .*", text)[0]


def test_an_entry_for_another_build_is_named_at_the_fault_that_it_misses(pmucheck, broken, write):
    mine = write("mine.yaml", issue_for("own.a", match={"kernel": "2.6.*"}))
    first, second, _ = pmucheck.report(*broken, "--add-known-issues", mine)["results"]
    assert first["status"] == "fail" and "mine.yaml" in first["remedy"]
    assert "mine.yaml" not in second.get("remedy", "")


def issue_for(case, **more):
    return json.dumps([{"case": case, "shape": "one-period-dominates", "source": "A test.",
                        **more}])


def test_added_issues_keep_the_built_in_ones_and_each_other(pmucheck, broken, write):
    added = [word for name in "ab" for word in (
        "--add-known-issues", write(f"{name}.yaml", issue_for(f"own.{name}")))]
    results = pmucheck.report(*broken, *added)["results"]
    assert [each["status"] for each in results] == ["xfail", "xfail", "fail"]
    recording = pmucheck.source / "fixtures/recordings/arm64-6.12-group-throttled.data"
    assert pmucheck.report("check", recording, *added, status=0)["summary"]["xfail"] == 1


def test_a_known_issue_that_matches_no_case_is_a_warning(pmucheck, write):
    path = write("mine.yaml", issue_for("frequency.outlyer.*"))
    for flag in ("--known-issues", "--add-known-issues"):
        (warning,) = pmucheck.report("run", QUICK, flag, path, status=0)["warnings"]
        assert "mine.yaml:1" in warning and "matches no case" in warning


@pytest.mark.parametrize("release, status", [
    ("5.14.0-362.8.1.el9_3", "xfail"), ("5.14.0-427.9.1.el9_4", "xfail"),
    ("5.14.0-427.13.1.el9_4", "fail"), ("5.14.0-503.2.1.el9_5", "fail"),
    ("5.14.21-150500.55.7-default", "fail")])
def test_an_issue_goes_by_a_vendors_release(pmucheck, write, tmp_path, release, status):
    data = (pmucheck.source / "fixtures/hard-recordings/three-giant-periods.data").read_bytes()
    (recording,) = pmucheck.report("check", "-", input=data)["recordings"]
    field = recording["kernel"].encode().ljust(64, b"\0")
    issue = write("mine.yaml", json.dumps([{
        "check": "period-outlier", "shape": "periods-outrun-time", "source": "A test.",
        "match": {"kernel": "*.el9*"}, "fixed_in": ["5.14.0-427.13.1.el9_4"]}]))
    report = pmucheck.report("check", "-", "--add-known-issues", issue,
                             input=data.replace(field, release.encode().ljust(64, b"\0")))
    assert report["machine"]["kernel"] == release
    assert [each["status"] for each in report["results"] if each["shape"]] == [status]
