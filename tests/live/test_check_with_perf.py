"""'pmucheck check' on what this machine's perf records."""

import re
import shutil
import subprocess

import pytest

GROUP = ["-e", "{page-faults,page-faults}:Su", "-c", "10"]


def run(*command):
    return subprocess.run([*map(str, command)], capture_output=True, check=True, timeout=120)


@pytest.fixture
def record(pmucheck, tmp_path):
    """Runs 'perf record' over a workload, and gives the path or, for a pipe, the bytes."""
    if not shutil.which("perf") or subprocess.run(
            ["perf", "stat", "-e", "page-faults:u", "true"], capture_output=True).returncode:
        pytest.skip("perf cannot count here")

    def record_with(*options, workload=("page-faults", "--count", 5000), pipe=False):
        path = tmp_path / "perf.data"
        done = run("perf", "record", "-N", "-B", "--no-bpf-event", "-o", "-" if pipe else path,
                   *options, "--", pmucheck.path, "workload", *workload)
        return done.stdout if pipe else path
    return record_with


def status_of(report, check):
    (status,) = [each["status"] for each in report["results"] if each["check"] == check]
    return status


@pytest.mark.parametrize("options", [[], ["-z"], ["--threads"], ["--threads", "-z"],
                                     ["--call-graph", "dwarf,512", "-d", "-W", "--sample-cpu"]],
                         ids=" ".join)
def test_the_samples_are_those_that_perf_counts(pmucheck, record, options):
    path = record(*GROUP, *options)
    report = pmucheck.report("check", path, status=0)
    stats = run("perf", "report", "--stats", "-i", path).stdout.decode()
    assert report["recordings"][0]["samples"] == int(re.search(r"SAMPLE events: +(\d+)", stats)[1])
    assert status_of(report, "group-agreement") == "pass"


def test_a_pipe_is_judged(pmucheck, record):
    report = pmucheck.report("check", "-", input=record(*GROUP, pipe=True))
    assert status_of(report, "group-agreement") == "pass"


def test_a_threads_folder_that_lacks_a_file_is_partial(pmucheck, record):
    path = record(*GROUP, "--threads")
    (path / "data.0").unlink()
    assert pmucheck.report("check", path, status=4)["recordings"][0]["partial"]


def test_no_count_is_judged_in_overwritten_rings(pmucheck, record):
    report = pmucheck.report("check", record(*GROUP, "--overwrite"), status=0)
    (result,) = (each for each in report["results"] if each["check"] == "group-agreement")
    assert result["status"] == "skip" and "--overwrite" in result["reason"] + result["remedy"]


@pytest.mark.parametrize("workload, status", [
    (("sched-messaging", "--groups", 1), "pass"),
    (("sched-messaging", "--groups", 1, "--threads", 1), "pass"),
    (("forks", "--children", 4), "skip")])
def test_only_a_known_workload_must_block(pmucheck, record, workload, status):
    path = record("--switch-events", "-e", "dummy:u", workload=workload)
    assert status_of(pmucheck.report("check", path), "offcpu-minimum") == status


def test_each_group_is_judged(pmucheck, record):
    path = record("-e", "{page-faults,page-faults}:Su", "-e", "{minor-faults,minor-faults}:Su",
                  "-c", 10)
    ids = [each["id"] for each in pmucheck.report("check", path)["results"]]
    assert ids[:2] == ["group.agreement.page-faults", "group.agreement.minor-faults"]
