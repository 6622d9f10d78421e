"""The pytest driver, on the local target."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from pmucheck.plugin.batch import listed_id

from ..support import ROOT
from ..support.runs import OUTLIER_CASE, PASSING_CASE, outlier_profile, report_in, statuses

OWN = "own. and not known."


@pytest.fixture
def every_status(write):
    """Options for a run in which own.STATUS gets that status."""
    cases = write("own/cases.yaml", json.dumps([
        {**PASSING_CASE, "id": "own.pass"},
        {**OUTLIER_CASE, "id": "own.fail"},
        {**OUTLIER_CASE, "id": "own.xfail"},
        {**PASSING_CASE, "id": "own.skip", "events": "no_such_pmu/event=1/"},
        {**PASSING_CASE, "id": "own.error", "workload": {"name": "command", "command": ["false"]}},
    ]))
    issue = {"case": "own.xfail", "shape": "one-period-dominates", "about": "A test.",
             "source": "This test."}
    profile = write("strict.yaml", json.dumps({**outlier_profile(0), "known_issues": [issue]}))
    return ["--target", "local", f"--pmucheck-args=--cases {cases} --profile {profile}"]


def test_statuses_map_to_pytests_own(driver, every_status, tmp_path):
    output = driver(*every_status, "-k", OWN, "--junitxml=junit.xml", status=1)
    assert "1 failed, 1 passed, 1 skipped" in output and "1 xfailed, 1 error" in output
    cases = {case.get("name"): case for case in ElementTree.parse(tmp_path / "junit.xml").iter(
        "testcase")}
    assert {case.get("classname") for case in cases.values()} == {"local"}
    report = report_in(tmp_path / "pmucheck-results/local")
    assert statuses(report) == {name: name.removeprefix("own.") for name in cases}
    (failed,) = [result for result in report["results"] if result["id"] == "own.fail"]
    failure = cases["own.fail"].find("failure").text
    assert failed["reason"] in failure and "largest_share = " in failure
    assert cases["own.error"].find("error") is not None
    assert cases["own.xfail"].find("skipped").get("type") == "pytest.xfail"


def test_last_failed_runs_only_those_on_the_target(driver, every_status, tmp_path):
    driver(*every_status, "-k", "own.fail or own.pass", status=1)
    driver(*every_status, "--lf", status=1)
    assert statuses(report_in(tmp_path / "pmucheck-results/local")) == {"own.fail": "fail"}


def test_xdist_keeps_a_target_on_one_worker_and_in_one_run(driver, scripted_cases, tmp_path):
    cases = scripted_cases(a=None, b=None, c=None, d=None)
    output = driver("--target", "local", "--target", "local", "-n", "2", "-v", "-k", OWN,
                    f"--pmucheck-args=--cases {cases}", status=0)
    workers = [line.split()[0] for line in output.splitlines() if " PASSED " in line]
    assert len(workers) == 4 and len(set(workers)) == 1
    assert len(report_in(tmp_path / "pmucheck-results/local")["results"]) == 4


def test_a_case_that_never_ends_fails_and_the_rest_are_errors(driver, scripted_cases, tmp_path,
                                                              pmucheck):
    cases = scripted_cases(a=None, b="exec sleep 60", c=None)
    output = driver("--target", "local", "-k", OWN, "--pmucheck-timeout=5",
                    f"--pmucheck-args=--cases {cases} --ktap x.ktap", status=1)
    assert "1 failed, 1 passed" in output and "not run: local made no progress" in output
    out = tmp_path / "pmucheck-results/local"
    report = pmucheck.report("report", out / "report.json")
    assert statuses(report) == {"own.a": "pass", "own.b": "fail"}
    assert (report["complete"], report["running"]) == (False, "own.b")
    assert "not ok" in (out / "x.ktap").read_text()


def test_other_tests_run_only_when_named(driver, write):
    write("test_mine.py", "def test_mine(): assert True")
    assert "test_mine" not in driver("--target", "local", "--co", "-q", status=0)
    both = driver("--target", "local", "--co", "-q", "test_mine.py", status=0)
    assert "test_mine.py::test_mine" in both and "local::period.sweep.cycles" in both
    assert "local::" not in driver("--co", "-q", status=0)


@pytest.mark.parametrize("arguments, message", [
    (["--target", "moon"], "write local, qemu:ARCH:KERNEL"),
    (["--target", "qemu:mips:6.1"], "not an architecture"),
    (["--target", "qemu:s390x:newest"], "not a series"),
    (["--target", "local", "--pmu", "intel"], "needs a --target qemu:x86_64:KERNEL"),
    (["--target", "qemu:s390x:6.1", "--pmu", "z17"], "there is no such model"),
    (["--target", "local", "--pmucheck=/no/such"], "not a program"),
    (["--target", "local", "--pmucheck-args=group.*"], "choose cases with -k"),
    (["--target", "local", "--pmucheck-args=--cases none"], "no such file"),
])
def test_bad_options_are_usage_errors(driver, arguments, message):
    assert message in driver(*arguments, status=4)


def test_an_option_that_pmucheck_refuses_is_an_error_with_its_message(driver):
    output = driver("--target", "local", "-k", "period.sweep.page-faults and not perf",
                    "--pmucheck-args=--trials 0", status=1)
    assert "1 error" in output and "not run: " in output and "--trials" in output


def test_a_hybrid_cpus_results_belong_to_the_plain_case():
    cases = ["a.cycles", "a.cycles.long"]
    assert listed_id("a.cycles.cpu_atom", cases) == "a.cycles"
    assert listed_id("a.cycles.long", cases) == "a.cycles.long"


def test_a_rerun_line_works_here_and_junit_has_the_ticket(driver, every_status, write, tmp_path):
    write("mine.yaml", json.dumps([{"case": "own.fail", "shape": "one-period-dominates",
                                    "source": "This test.", "ticket": "BUG-7"}]))
    driver(*every_status[:2], every_status[2] + " --known-issues mine.yaml", "-k", "own.fail",
           "--junitxml=junit.xml", status=0)
    junit = ElementTree.parse(tmp_path / "junit.xml")
    assert junit.find(".//property[@name='ticket']").get("value") == "BUG-7"
    assert "BUG-7" in junit.find(".//skipped").get("message")
    (result,) = report_in(tmp_path / "pmucheck-results/local")["results"]
    again = subprocess.run(result["rerun"], shell=True, cwd="/", capture_output=True, text=True)
    assert again.returncode == 0 and "Known: BUG-7" in again.stdout


def test_pytest_alone_is_enough_in_the_checkout(pmucheck, write, tmp_path):
    for module in ("jsonschema", "yaml", "jinja2"):
        write(f"absent/{module}.py", "raise ModuleNotFoundError(__name__)")
    subprocess.run(
        [sys.executable, "-m", "pytest", "--target", "local",
         "-k", "period.sweep.page-faults and not perf",
         "-p", "no:cacheprovider", f"--pmucheck-out={tmp_path}/out"], cwd=ROOT, check=True,
        env={**os.environ, "PYTHONPATH": str(tmp_path / "absent"), "PMUCHECK": str(pmucheck.path)})
    assert statuses(report_in(tmp_path / "out/local")) == {"period.sweep.page-faults": "pass"}


def test_a_hybrid_hosts_ids_are_not_sent_to_another_target(driver, write):
    cases = [{"id": f"a.cycles.{pmu}", "plain_id": "a.cycles", "long": False}
             for pmu in ("cpu_core", "cpu_atom")]
    lister = write("hybrid", f"#!/bin/sh\necho '{json.dumps({'cases': cases})}'")
    lister.chmod(0o755)
    listing = driver("--target", "local", "--target", "qemu:s390x:6.1", f"--pmucheck={lister}",
                     "--co", "-q", status=0)
    assert [line for line in listing.splitlines() if "::" in line] == [
        "local::a.cycles.cpu_core", "local::a.cycles.cpu_atom", "qemu-s390x-6.1::a.cycles"]


def test_excluded_cases_are_not_collected(driver):
    listing = driver("--target", "local", "--pmucheck-args=--exclude period.*", "--co", "-q",
                     status=0)
    assert "::group." in listing and "::period." not in listing
