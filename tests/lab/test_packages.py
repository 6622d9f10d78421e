"""need_packages, with stand-ins for the package managers."""

import subprocess

import pytest

from ..support import ROOT

STAND_INS = """
dpkg-query() { [[ $4 == cmake ]] && echo installed; }
rpm() { [[ $3 == cmake ]]; }
id() { echo 1000; }
sudo() { echo "ran: sudo $*"; }
"""


@pytest.fixture
def need(write):
    def run(os_release, *packages):
        script = f'set -euo pipefail; {STAND_INS} . "$0"; need_packages "$@"'
        environment = {"PMUCHECK_OS_RELEASE": str(write("os-release", os_release))}
        return subprocess.run(["bash", "-c", script, ROOT / "scripts/lib/packages.sh", *packages],
                              env=environment, capture_output=True, text=True)
    return run


def test_nothing_is_run_when_nothing_is_missing(need):
    done = need("ID=debian", "cmake")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_only_the_missing_is_installed_and_sudo_is_announced(need):
    done = need("ID=ubuntu\nID_LIKE=debian", "cmake", "ccache")
    lines = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (0, "")
    assert lines[0] == "Installing ccache, with sudo"
    assert lines[-1].endswith("install -y --no-install-recommends ccache")


@pytest.mark.parametrize("os_release, advice", [
    ("ID=fedora", "dnf install gcc-c++ json-devel"),
    ('ID="rocky"\nID_LIKE="rhel centos fedora"', "dnf install gcc-c++ json-devel"),
    ('ID="sles"\nID_LIKE="suse"', "zypper install gcc-c++ nlohmann_json-devel"),
    ("ID=arch", "PMUCHECK_NO_INSTALL=1"),
])
def test_other_distributions_are_told_what_to_install(need, os_release, advice):
    done = need(os_release, "g++", "cmake", "nlohmann-json3-dev")
    assert done.returncode == 1
    assert advice in done.stderr and "ran:" not in done.stderr
