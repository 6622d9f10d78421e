"""The SSH target, against a real sshd on loopback."""

import json
import os
import platform
import signal
import subprocess
from pathlib import Path

import pytest

from ..support.runs import LAB, OUTLIER_CASE, outlier_profile, report_in, statuses, wait_until
from .test_bisect import make_history

pytestmark = pytest.mark.sshd

LAUNCHER = '#include <unistd.h>\nint main(int, char** words) { return execvp("far", words); }'


@pytest.fixture(autouse=True)
def static_program(tmp_path, sshd, pmucheck, monkeypatch):
    """Spares a static build: the program that gets copied starts the one under test."""
    program = tmp_path / f"pmucheck-{platform.machine()}"
    subprocess.run(["g++", "-static", "-xc++", "-", "-o", program], input=LAUNCHER, text=True,
                   check=True)
    sshd.add_program("far", f'exec {pmucheck.path} "$@"')
    monkeypatch.setenv("PMUCHECK_STATIC_DIR", str(tmp_path))


def test_files_go_there_and_back_and_nothing_stays(lab, sshd, scripted_cases, tmp_path):
    lab("run", "--target", "ssh://box", "--out", "out", "--", "own.*", "--cases",
        scripted_cases(a=None), "--junit", "it's $(x)/j.xml", status=0)
    report = report_in(tmp_path / "out")
    assert statuses(report) == {"own.a": "pass"} and report["complete"]
    assert report["profile"]["chosen"] == "machine" and "--tune-system" not in report["command"]
    assert "own.a" in (tmp_path / "out/it's $(x)/j.xml").read_text()
    assert not list(sshd.temporary.iterdir())
    subprocess.run(report["results"][0]["rerun"], shell=True, check=True, cwd="/")
    assert statuses(report_in(tmp_path / "out/rerun")) == {"own.a": "pass"}


def test_targets_run_side_by_side_under_xdist(driver, sshd, scripted_cases):
    output = driver("--target", "local", "--target", f"ssh://box:{sshd.port}", "-n", "2", "-v",
                    "-k", "own.", f"--pmucheck-args=--cases {scripted_cases(a=None, b=None)}",
                    status=0)
    lines = [line.split() for line in output.splitlines() if " PASSED " in line]
    pairs = {(words[0], words[-1].split("::")[0]) for words in lines}
    assert len(lines) == 4 and len(pairs) == 2 and len({worker for worker, _ in pairs}) == 2


def test_the_binary_is_chosen_by_the_far_sides_uname(lab, sshd):
    other = "aarch64" if platform.machine() == "s390x" else "s390x"
    sshd.add_program("uname", f"echo {other}")
    done = lab("run", "--target", "ssh://box", "--out", "out", status=2)
    assert f"pmucheck-{other} is missing" in done.stderr


def test_a_machine_that_is_down_is_an_error(lab, sshd):
    sshd.stop()
    done = lab("run", "--target", "ssh://box", "--out", "out", status=2)
    assert "cannot reach ssh-box" in done.stderr and "refused" in done.stderr


@pytest.fixture
def stuck_run(scripted_cases, sshd, tmp_path):
    """A lab whose second case is under way, and the process id of that case's workload."""
    pid = tmp_path / "pid"
    cases = scripted_cases(a=None, b=f"echo $$ >{pid}; exec sleep 120", c=None)
    (tmp_path / "boot").write_text("first")
    sshd.add_program("cat", f'case $1 in */boot_id) set {tmp_path}/boot; esac; exec /bin/cat "$@"')
    command = [LAB, "run", "--target", "ssh://box", "--out", tmp_path / "out", "--timeout", "20",
               "--", "own.*", "--cases", cases]
    with subprocess.Popen(command) as process:
        wait_until(lambda: pid.exists() and pid.read_text(), "the workload")
        wait_until(lambda: (tmp_path / "out/report.json").exists()
                   and report_in(tmp_path / "out")["running"] == "own.b", "the saved progress")
        yield process, int(pid.read_text())
        process.kill()


@pytest.mark.parametrize("machine, status, shape", [
    ("stayed up", "error", ""), ("rebooted", "fail", "panic"), ("stayed silent", "fail", "hang")])
def test_a_lost_connection_blames_the_kernel_only_if_the_machine_went_down(
        stuck_run, sshd, tmp_path, machine, status, shape):
    process, _ = stuck_run
    if machine == "rebooted":
        (tmp_path / "boot").write_text("second")
    elif machine == "stayed silent":
        sshd.stop()
    client = subprocess.check_output(["pgrep", "-P", str(process.pid), "-x", "ssh"])
    os.kill(int(client), signal.SIGKILL)
    assert process.wait(90) == (1 if shape else 2)
    report = report_in(tmp_path / "out")
    assert statuses(report) == {"own.a": "pass", "own.b": status}
    assert report["results"][1]["shape"] == shape and machine in report["results"][1]["reason"]
    assert (report["complete"], report["running"]) == (False, "own.b")
    assert "connection to ssh-box was lost" in report["results"][1]["reason"]


def test_an_interrupted_lab_leaves_nothing_running_there(stuck_run, sshd):
    process, workload = stuck_run
    process.terminate()
    assert process.wait(60) == 128 + signal.SIGTERM
    wait_until(lambda: not Path(f"/proc/{workload}").exists(), "the workload to end")
    assert not list(sshd.temporary.iterdir())


@pytest.fixture
def bisect(lab, sshd, pmucheck, write, tmp_path):
    """Bisects on a pretended machine, whose "kernel" is the state of the commit installed last."""
    machine = write("machine/release", "old").parent
    write("machine/boot", "0")
    for state, share in (("g", 1), ("b", 0)):
        write(f"machine/{state}.yaml", json.dumps(outlier_profile(share)))
    cases = write("cases.yaml", json.dumps([{**OUTLIER_CASE, "id": "own.case"}]))
    sshd.add_program("uname", f'[ "$1" = -r ] && exec cat {machine}/release; exec /bin/uname "$@"')
    sshd.add_program("cat", f'case $1 in */boot_id) set {machine}/boot; esac; exec /bin/cat "$@"')
    sshd.add_program("far", f'exec {pmucheck.path} "$@" --profile {machine}/now.yaml')
    # State u does not build, and n does not boot: the machine falls back to its old kernel.
    install = f"""state=$(cat "$KERNEL_IMAGE"); cd {machine}
        if [ $state = n ]; then echo old; else cp $state.yaml now.yaml; echo 6.1$LOCALVERSION; fi \
          >release
        echo $$ >boot"""

    def run(good, bad, *more, status, install=install):
        return lab("bisect", "own.case", "--tree", "tree", "--good", good, "--bad", bad,
                   "--target", "ssh://box", "--build", "grep -v u state >image", "--image", "image",
                   "--install", install, "--out", "out", *more, "--", "--cases", cases,
                   status=status, PMUCHECK_CACHE=str(tmp_path / "cache"))
    return run


@pytest.mark.parametrize("middle, why", [("u", "it does not build"), ("n", "came back with old")])
def test_bisection_skips_what_does_not_build_or_boot_and_resumes(bisect, tmp_path, middle, why):
    commits = make_history(tmp_path / "tree", f"gg{middle}gb")
    done = bisect(commits[0], commits[-1], status=0)
    assert done.stdout == f'own.case was broken by {commits[4][:12]} ("Commit 4")\n'
    assert why in done.stderr
    again = bisect(commits[0], commits[-1], status=0)
    assert again.stdout == done.stdout and "Commit 3" not in again.stderr


def test_bisection_finds_a_fix(bisect, tmp_path):
    commits = make_history(tmp_path / "tree", "bbgg")
    assert f"was fixed by {commits[2][:12]}" in bisect(commits[-1], commits[0], status=0).stdout


def test_a_machine_that_keeps_its_old_kernel_is_never_judged(bisect, tmp_path):
    commits = make_history(tmp_path / "tree", "gb")
    done = bisect(*commits, "--timeout", "1", install="true", status=2)
    assert "still runs old" in done.stderr
    assert not list((tmp_path / "out").rglob("report.json"))
