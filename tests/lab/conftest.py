"""Ways to run the lab and the pytest driver as a user does, and an sshd on loopback."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LAB = ROOT / "scripts/lab"

PASSING_CASE = {"about": "A test.", "events": "page-faults:u", "period": 10,
                "workload": {"name": "page-faults", "count": 2000}, "check": "sample-count"}
OUTLIER_CASE = {"about": "A test.", "events": "page-faults:u", "frequency": 500,
                "workload": {"name": "page-faults", "count": 2000}, "check": "period-outlier"}


def outlier_profile(largest_share):
    """With a share of 0 OUTLIER_CASE is violated on any kernel, and with 1 it holds."""
    limits = {"largest_share": largest_share, "least_samples": 1}
    rule = {"check": "period-outlier", "set": limits, "basis": "measured", "why": "A test."}
    return {"about": "A test.", "extends": "generic", "rules": [rule]}


def report_in(folder):
    return json.loads((folder / "report.json").read_text())


def statuses(report):
    return {result["id"]: result["status"] for result in report["results"]}


def wait_until(condition, what):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)


@pytest.fixture
def lab(tmp_path):
    def run(*arguments, status, **environment):
        done = subprocess.run([LAB, *map(str, arguments)], cwd=tmp_path, capture_output=True,
                              text=True, env={**os.environ, **environment}, timeout=1800)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done
    return run


@pytest.fixture
def driver(tmp_path, pmucheck):
    """Runs pytest with the plugin, in a folder that has no tests of the project's."""
    def run(*arguments, status):
        environment = {**os.environ, "PYTHONPATH": str(ROOT / "scripts"),
                       "PMUCHECK": str(pmucheck.path)}
        command = [sys.executable, "-m", "pytest", "-p", "pmucheck.plugin", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True,
                              env=environment, timeout=1800)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr
    return run


@pytest.fixture
def scripted_cases(write):
    """Writes cases own.NAME. One with a line of shell runs it as its workload; the others pass."""
    def write_cases(**scripts):
        cases = []
        for name, script in scripts.items():
            cases.append({**PASSING_CASE, "id": f"own.{name}"})
            if script:
                cases[-1]["workload"] = {"name": "command", "command": ["sh", "-c", script]}
        return write("own/cases.yaml", json.dumps(cases)).parent
    return write_cases


class Sshd:
    """A server with its own keys and port. Programs in `programs` come first on its PATH."""

    def __init__(self, folder):
        self.programs, self.temporary = folder / "bin", folder / "tmp"
        self.programs.mkdir(parents=True)
        self.temporary.mkdir()
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key],
                           check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/host\nPidFile none\n"
            f"AuthorizedKeysFile {folder}/user.pub\nStrictModes no\nPasswordAuthentication no\n"
            "KbdInteractiveAuthentication no\nKexAlgorithms curve25519-sha256\n"
            f"SetEnv TMPDIR={self.temporary} HOME={folder}\n"
            f"ForceCommand echo Welcome; PATH={self.programs}:/usr/bin:/bin; "
            'eval "$SSH_ORIGINAL_COMMAND"\n')
        (folder / "known_hosts").write_text("box " + (folder / "host.pub").read_text())
        self.client_config = folder / "ssh_config"
        self.client_config.write_text(
            f"HostName 127.0.0.1\nPort {self.port}\nUser {getpass.getuser()}\nHostKeyAlias box\n"
            f"IdentityFile {folder}/user\nIdentitiesOnly yes\nIdentityAgent none\n"
            f"UserKnownHostsFile {folder}/known_hosts\n")
        program = shutil.which("sshd", path="/usr/sbin:/usr/bin")
        assert program, "sshd is missing; use scripts/test-guests"
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        log = folder / "log"
        self.process = subprocess.Popen([program, "-D", "-E", log, "-f", folder / "sshd_config"])
        wait_until(lambda: log.exists() and "Server listening" in log.read_text(), "sshd")

    def add_program(self, name, script):
        (self.programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.programs / name).chmod(0o755)

    def stop(self):
        self.process.terminate()
        self.process.wait()


@pytest.fixture
def sshd(tmp_path, monkeypatch):
    """The host `box`, which only the SSH configuration knows."""
    server = Sshd(tmp_path / "sshd")
    monkeypatch.setenv("PMUCHECK_SSH", f"ssh -F {server.client_config}")
    yield server
    server.stop()
