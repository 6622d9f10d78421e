"""A way to run the pytest driver as a user does, and an sshd on loopback."""

import getpass
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from ..support import ROOT
from ..support.runs import wait_until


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
