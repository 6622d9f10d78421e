"""The lab on real guests. The scripts here that crash a kernel run in a guest and nowhere else."""

import json
import shutil
import subprocess
import textwrap

import pytest

from pmucheck.base.architectures import ARCHITECTURES
from pmucheck.targets.qemu import qemu_command

from ..support.runs import report_in, statuses

pytestmark = pytest.mark.guest

S390X = ("run", "--arch", "s390x", "--kernel", "6.1", "--out", "out")
AARCH64 = ("run", "--arch", "aarch64", "--kernel", "6.12", "--out", "out")


def test_files_go_in_and_come_back_without_a_mirror(lab, scripted_cases, tmp_path, pmucheck):
    assert "s390x" in lab(*S390X, "--", "probe", status=0).stdout
    done = lab(*S390X, "--", "own.a", "period.sweep.cycles", "--cases", scripted_cases(a=None),
               "--evidence", "ev", "--junit", "ci/j.xml", status=0,
               PMUCHECK_MIRROR=f"file:{tmp_path}/nowhere")
    report = report_in(tmp_path / "out")
    assert statuses(report) == {"own.a": "pass", "period.sweep.cycles": "skip"}
    assert report["machine"]["arch"] == "s390x" and report["machine"]["kernel"].startswith("6.1.")
    assert (report["profile"]["name"], report["profile"]["chosen"]) == ("qemu-s390x", "given")
    assert "own.a" in done.stdout and "own.a" in (tmp_path / "out/ci/j.xml").read_text()
    assert "Linux version 6.1." in (tmp_path / "out/console.log").read_text()
    assert statuses(pmucheck.report("check", tmp_path / "out/ev"))["own.a"] == "pass"


def test_the_exit_status_is_pmuchecks(lab):
    lab(*S390X, "--", "period.sweep.cycles", status=4)
    assert "no.such" in lab(*S390X, "--", "no.such", status=2).stderr


def test_the_emulated_pmu_is_judged(lab, tmp_path):
    expected = {"group.agreement.cycles": "pass", "period.sweep.cycles": "pass",
                "group.throttled.cycles": "xfail", "period.sweep.instructions": "xfail"}
    lab(*AARCH64, "--", *expected, status=0)
    assert statuses(report_in(tmp_path / "out")) == expected


@pytest.mark.parametrize("script, shape, reason", [
    ("echo c >/proc/sysrq-trigger", "panic", "the kernel panicked (sysrq triggered crash)"),
    ("echo b >/proc/sysrq-trigger", "panic", "the guest reset"),
    ("kill -STOP $PPID", "hang", "no progress for 40 s"),
], ids=["panic", "reboot", "hang"])
def test_a_guest_that_dies_fails_the_running_case(lab, scripted_cases, tmp_path, pmucheck, script,
                                                  shape, reason):
    cases = scripted_cases(a=None, b=f"[ -x /job/pmucheck ] && {script}", c=None)
    lab(*AARCH64, "--timeout", "40", "--", "own.*", "--cases", cases, status=1)
    report = pmucheck.report("report", tmp_path / "out/report.json")
    assert statuses(report) == {"own.a": "pass", "own.b": "fail"}
    assert (report["complete"], report["running"]) == (False, "own.b")
    result = report["results"][1]
    assert result["shape"] == shape and reason in result["reason"]
    assert "console.log" in result["remedy"]
    assert "pmucheck: case own.b" in (tmp_path / "out/console.log").read_text()


def test_a_kernel_that_does_not_boot_is_an_error_and_leaves_no_old_report(lab, write):
    old = write("out/report.json", "{}")
    done = lab(*AARCH64, "--append", "rdinit=/none", status=2)
    assert "did not boot: the kernel panicked" in done.stderr
    assert not old.exists()


def test_sampling_follows_a_task_between_cpus(lab, tmp_path):
    lab(*AARCH64, "--cpus", "2", "--", "continuity.migrate.cycles", "continuity.each-cpu.cycles",
        status=0)
    assert set(statuses(report_in(tmp_path / "out")).values()) == {"pass"}


def test_a_tuned_sysctl_is_restored_after_a_signal_and_after_a_kill(lab, write, tmp_path):
    # Each inner run is stopped in the middle of a case that lowered the rate.
    script = """
        cat >/slow.yaml <<END
        - {id: slow, events: cpu-clock, period: 1000000, workload: {name: sleep, us: 9000000},
           needs: {max_sample_rate: 500}, check: sample-count}
        END
        rate() { cat /proc/sys/kernel/perf_event_max_sample_rate; }
        before=$(rate)
        for signal in TERM INT KILL; do
          /job/pmucheck run --cases /slow.yaml --tune-system slow &
          until [ "$(rate)" = 500 ]; do sleep 1; done
          kill -$signal $!
          wait
          if [ $signal = KILL ]; then
            [ "$(rate)" = 500 ] && /job/pmucheck run clock.count | grep -q "a killed run" || exit 1
          fi
          [ "$(rate)" = "$before" ] || exit 1
        done
    """
    workload = {"name": "command", "command": ["sh", "-c", textwrap.dedent(script)]}
    cases = write("tuned.yaml", json.dumps([{"id": "tuned", "events": "page-faults:u", "period": 1,
                                             "check": "sample-count", "workload": workload}]))
    lab(*AARCH64, "--", "run", "tuned", "--cases", cases, status=0)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_fetched_qemu_needs_no_firmware_of_the_host(name, monkeypatch):
    arch = ARCHITECTURES[name]
    monkeypatch.setattr("shutil.which", lambda program, which=shutil.which:
                        None if program == arch.qemu else which(program))
    command = qemu_command(arch)
    done = subprocess.run([*command, *arch.machine.split(), "-nodefaults", "-display", "none", "-S",
                           "-monitor", "stdio", "-trace", "load_file"],
                          input="quit\n", capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    assert " location /usr/" not in done.stderr
