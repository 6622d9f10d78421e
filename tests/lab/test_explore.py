"""Exploring in guests, and its findings as cases and as C."""

import json
import subprocess

import pytest

from pmucheck.architectures import ARCHITECTURES
from pmucheck.errors import Stopped
from pmucheck.guest import Guest, GuestOptions
from pmucheck.job import Job
from pmucheck.run import Run, Target

from .conftest import report_in, statuses

# Each of five faults of released kernels, with a release that has it and one that has not.
FAULTS = [("group.throttled.cycles", "6.12", "6.16.3"),
          ("clock.count.cpu-clock", "6.16.3", "6.12"),
          ("refresh.rearm.tracepoint", "6.16.12", "6.16.3"),
          ("loss.after-fork.page-faults", "6.12", None),
          ("clock.throttled.task-clock", "6.12", None)]


class Program(Job):
    def command(self, journal):
        return ("(echo 2000 >/proc/sys/kernel/perf_event_max_sample_rate; reproducer) "
                ">../stdout 2>../stderr")


def status_in_guest(pmucheck, case, folder, arch, kernel, options=GuestOptions()):
    folder.mkdir(exist_ok=True)
    pmucheck("reproduce", case, "--profile", f"qemu-{arch}", "--c", folder / "r.c", status=0)
    subprocess.run([f"{ARCHITECTURES[arch].triplet}-gcc", "-O2", "-Wall", "-Werror", "-static",
                    "-o", folder / "r", folder / "r.c"], check=True)
    run = Run(Guest(ARCHITECTURES[arch], kernel, options), ["probe"], folder)
    run.job = Program(["probe"], {"reproducer": folder / "r"})
    assert not list(run.results())
    print(case, kernel, run.stdout.decode(), run.stderr)
    return run.status


def test_it_runs_only_on_a_machine_that_is_said_to_be_disposable(pmucheck, tmp_path):
    assert "add --disposable" in pmucheck("explore", status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.guest
def test_a_planted_fault_is_found_shrunk_replayed_and_printed_as_c(lab, pmucheck, tmp_path):
    guest = ["run", "--arch", "s390x", "--kernel", "test"]
    explore = ["--", "explore", "--seed", "1", "--seconds", "5"]
    lab(*guest, "--out", "sound", *explore, status=0)
    assert report_in(tmp_path / "sound")["results"][-1]["metrics"]["judged"] > 50

    fault = "reset-ignored"
    lab(*guest, "--with", fault, "--out", "broken", *explore, status=1)
    id = "explore.known-work.not-reset"
    (found,) = (each for each in report_in(tmp_path / "broken")["results"] if each["id"] == id)
    assert found["status"] == "fail" and found["metrics"]["operations"] <= 2
    case = tmp_path / f"broken/findings/{id}.yaml"
    lab(*guest, "--with", fault, "--out", "again", "--", "run", "--cases", case, id, status=1)
    assert statuses(report_in(tmp_path / "again")) == {id: "fail"}
    for switches, status in (((fault,), 1), ((), 0)):
        assert status_in_guest(pmucheck, case, tmp_path / "c", "s390x", "test",
                               GuestOptions(switches=switches)) == status


def test_the_scenario_that_was_running_outlives_a_hang(tmp_path):
    class Hanging(Target):
        def launcher(self, out):
            return ["lab", "run", "--"]

        def execute(self, job, log, timeout):
            yield {"event": "start", "report": {"summary": {"fail": 0}}, "planned": []}
            for text in ("earlier", "last"):
                yield {"event": "case", "id": "explore.running", "check": "known-work",
                       "file": "findings/explore.running.yaml", "text": text}
            raise Stopped("hang", "the guest made no progress")

    (result,) = Run(Hanging(), ["explore"], tmp_path).results()
    assert (result["status"], result["shape"]) == ("fail", "hang")
    assert (tmp_path / "findings/explore.running.yaml").read_text() == "last"
    assert json.loads((tmp_path / "report.json").read_text())["running"] == "explore.running"


@pytest.mark.all_kernels
@pytest.mark.parametrize("case, broken, sound", FAULTS)
def test_a_program_shows_the_fault_of_a_released_kernel(pmucheck, tmp_path, case, broken, sound):
    assert status_in_guest(pmucheck, case, tmp_path, "aarch64", broken) == 1
    if sound:
        assert status_in_guest(pmucheck, case, tmp_path, "aarch64", sound) == 0
