"""`pmucheck run` on this machine's kernel, with or without a hardware PMU."""

import json
import os
import pty
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

CONTRACT_CHECKS = {"group-agreement", "sample-count", "offcpu-minimum", "period-outlier",
                   "period-weight"}
QUICK = "group.agreement.page-faults"


def judged(report):
    return [result for result in report["results"] if result["status"] in ("pass", "fail", "xfail")]


def failures(report):
    return [(result["id"], result["reason"]) for result in report["results"]
            if result["status"] in ("fail", "error")]


def test_default_run_judges_every_check_that_needs_no_pmu(pmucheck):
    before = Path("/proc/mounts").read_text()
    report = pmucheck.report("run")
    assert failures(report) == []
    assert len(judged(report)) >= 35
    assert {result["check"] for result in judged(report)} >= CONTRACT_CHECKS
    assert all(result["remedy"] for result in report["results"] if result["status"] == "skip")
    assert not any(".long." in result["id"] for result in report["results"])
    assert Path("/proc/mounts").read_text() == before


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_unprivileged_user_judges_the_same_checks(pmucheck):
    paranoid = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        done = subprocess.run(
            [shutil.copy(pmucheck.path, folder), "run", "--json", "-", "truth.kernel.cpu-clock",
             "group.agreement.*", "period.sweep.*", "offcpu.minimum.*", "frequency.outlier.*",
             "frequency.weight.*", "truth.callchain.*-clock"],
            user=65534, group=65534, extra_groups=[], cwd="/", capture_output=True)
    report = json.loads(done.stdout)
    assert failures(report) == []
    checks = {result["check"] for result in judged(report)}
    assert checks >= {*CONTRACT_CHECKS, "call-chain"} if paranoid <= 2 else not checks
    (in_kernel,) = [each for each in report["results"] if each["id"].startswith("truth.k")]
    assert ("perf_event_paranoid" in in_kernel["remedy"]) == (paranoid >= 2)


def test_page_fault_sweep_is_exact_and_its_reference_meets_perf_stat(pmucheck):
    def faults_by_perf(count):
        # Without address randomisation, a process takes the same faults to start each time.
        done = pmucheck("workload", "page-faults", "--count", count, status=0, env={
            **os.environ, "ASAN_OPTIONS": "detect_leaks=0"},
            under=["setarch", "-R", "perf", "stat", "-x,", "-e", "page-faults:u"])
        return int(done.stderr.split(",")[0])

    result = pmucheck.result("period.sweep.page-faults")
    assert result["status"] == "pass"
    by_perf = faults_by_perf(10_000) - faults_by_perf(0)
    assert len(result["metrics"]["periods"]) == 5
    for row in result["metrics"]["periods"]:
        assert row["observed"] == row["expected"] == row["reference"] // row["period"]
        assert abs(row["reference"] - by_perf) <= 10


def test_report_holds_what_is_needed_to_compare_runs(pmucheck):
    report = pmucheck.report("run", QUICK, "--trials", "3")
    assert report["machine"]["kernel"] == os.uname().release
    assert report["machine"]["kernel_build"] == os.uname().version
    assert "software" in [pmu["name"] for pmu in report["machine"]["pmus"]]
    assert "kernel.perf_event_paranoid" in report["machine"]["sysctls"]
    assert report["sysctls_after"].keys() == report["machine"]["sysctls"].keys()
    assert report["profile"]["chosen"] == "machine"
    (result,) = report["results"]
    assert [trial["outcome"] for trial in result["trials"]] == ["holds"] * 3
    assert [event["attr"]["sample_period"] for event in result["events"]] == [20, 0]
    assert result["limits"]["sample_slack"]["basis"] == "upstream"


def test_a_case_and_a_limit_take_yaml_alone(pmucheck, write):
    cases = write("cases/mine.yaml", """
        - id: mine.outlier
          for_each: {event: [cpu-clock]}
          events: "$event:u"
          frequency: 1000
          workload: {name: spin, ms: 200}
          check: period-outlier
    """).parent
    profile = write("strict.yaml", """
        extends: generic
        rules:
          - check: period-outlier
            when: {kind: clock}
            set: {largest_share: 0.01%}
            basis: provisional
            why: No run of 200 samples can meet this.
    """)
    assert pmucheck.result("--cases", cases, "mine.*", status=0)["status"] == "pass"
    result = pmucheck.result("--cases", cases, "mine.*", "--profile", profile, status=1)
    assert result["id"] == "mine.outlier.cpu-clock"
    assert "0.01% allowed" in result["reason"]
    assert result["provisional"]
    assert result["limits"]["largest_share"]["from"] == f"{profile}:5"

    # The printed commands do what they say.
    table = pmucheck("run", "--cases", cases, "mine.*", "--profile", profile, status=1).stdout
    assert result["rerun"] in table and result["perf_record"] in table
    assert subprocess.run(result["rerun"], shell=True, capture_output=True).returncode == 1
    words = [str(pmucheck.path) if word == "pmucheck" else word
             for word in shlex.split(result["perf_record"])]
    subprocess.run(words, cwd=cases, check=True, stdout=subprocess.DEVNULL)
    assert pmucheck.report("check", cases / "perf.data")["recordings"][0]["samples"] > 50

    issues = write("issues.yaml", """
        - {case: mine.*, shape: one-period-dominates, source: a test, ticket: T-1}
    """)
    known = ["--cases", cases, "mine.*", "--known-issues", issues]
    assert pmucheck.result(*known, "--profile", profile, status=0)["status"] == "xfail"
    pmucheck("run", *known, "--profile", profile, "--strict", status=1)
    pmucheck("run", *known, "--profile", profile, "--exit-codes", "bisect", status=1)
    assert "no longer shows" in pmucheck("run", *known, status=0).stdout


def test_what_is_not_judged_is_said_and_can_be_required(pmucheck, write):
    cases = write("absent.yaml", """
        - {id: absent.pmu, events: no_such_pmu/config=1/, frequency: 100, workload: spin,
           check: period-outlier}
    """)
    table = pmucheck("run", "--cases", cases, "absent.pmu", QUICK, status=0).stdout
    assert "no PMU 'no_such_pmu'" in table.split("Not judged:")[1]
    pmucheck("run", "--cases", cases, "absent.pmu", status=4)
    pmucheck("run", "--cases", cases, "absent.pmu", "--exit-codes", "bisect", status=125)
    assert pmucheck.result("--cases", cases, "absent.pmu", "--require", "absent.*",
                           status=1)["status"] == "fail"
    pmucheck("run", QUICK, "--exit-codes", "bisect", status=0)
    pmucheck("run", "--exit-codes", "bisect", "--no-such-flag", status=128)


def test_an_event_that_nothing_causes_is_not_judged(pmucheck, write):
    cases = write("silent.yaml", """
        - {id: silent, events: "alignment-faults:u", frequency: 100,
           workload: {name: spin, ms: 1}, check: period-outlier}
    """)
    assert pmucheck.result("--cases", cases, "silent", status=4)["status"] == "skip"


def test_a_case_can_run_any_command(pmucheck, write):
    cases = write("command.yaml", """
        - id: command
          events: "page-faults:u"
          period: [3, 1]
          workload: {name: command, command: [ls, /]}
          check: sample-count
    """)
    result = pmucheck.result("--cases", cases, "command", status=0)
    assert result["metrics"]["periods"][1]["observed"] > 20


@pytest.mark.parametrize("no_color", ["", "1"])
def test_progress_and_colour_are_for_terminals(pmucheck, no_color):
    ours, theirs = pty.openpty()
    subprocess.run([pmucheck.path, "run", QUICK], stdout=theirs, check=True,
                   env={**os.environ, "TERM": "xterm", "NO_COLOR": no_color})
    os.close(theirs)
    shown = b""
    while b"No fault" not in shown:
        shown += os.read(ours, 65536)
    os.close(ours)
    assert f"[1/1] {QUICK}".encode() in shown
    assert (b"\x1b[32m" in shown) == (not no_color)
    assert "\x1b" not in pmucheck("run", QUICK).stdout


def test_list_explain_and_probe(pmucheck):
    ids = [case["id"] for case in json.loads(pmucheck("list", "--json", "-").stdout)["cases"]]
    assert len(ids) == len(set(ids))
    assert {QUICK, "offcpu.minimum.sched-messaging", "refresh.rearm.tracepoint"} <= set(ids)
    text = pmucheck("explain", "group.agreement.cycles", "--profile", "s390x", status=0).stdout
    assert "compare = batches" in text and "provisional, arch/s390x.yaml:" in text
    assert "perf_event_open(2)" in text
    abilities = json.loads(pmucheck("probe", "--json", "-", status=0).stdout)["abilities"]
    assert {"name": "page faults", "available": True} in abilities
    assert all(each["available"] or each["remedy"] for each in abilities)


@pytest.mark.parametrize("words", [
    "brstack --count 1000", "sched-messaging --groups 1", "sched-messaging --groups 1 --threads 1",
    "page-faults --count 10", "writes --ms 1", "syscalls --count 3 --gap 5", "spin --ms 1",
    "sleep --us 10", "zeroes --count 1", "idle-child", "forks --children 5 -- spin --ms 1",
    "command -- true"])
def test_each_workload_runs_alone(pmucheck, words):
    assert pmucheck("workload", *words.split(), status=0).stderr == ""


def test_a_glob_finds_every_case_that_it_would_among_all(pmucheck):
    def listed(*globs):
        return [case["id"] for case in json.loads(pmucheck("list", *globs, "--json", "-").stdout)[
            "cases"]]
    every = listed("*")
    for first in {id.split(".")[0] for id in every}:
        assert listed(first.upper()) == [id for id in every if id.split(".")[0] == first]
    assert listed(*every) == every
