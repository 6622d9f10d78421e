"""A healthy kernel passes wherever pmucheck is started, and what is absent is not called sound."""

import os
import subprocess
import sys

import pytest

from ..support import ROOT

PR_SET_THP_DISABLE = 41
WITHOUT_THP = [sys.executable, "-c", "import ctypes, os, sys; "
               f"assert ctypes.CDLL(None).prctl({PR_SET_THP_DISABLE}, 1, 0, 0, 0) == 0; "
               "os.execv(sys.argv[1], sys.argv[1:])"]
WITHOUT_CGROUP2 = ["unshare", "--mount", "sh", "-c", 'umount -lat cgroup2; exec "$@"', "sh"]

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="it takes root")


def test_a_stack_dump_ends_at_the_top_of_the_address_space(pmucheck):
    result = pmucheck.result("content.sample.largest-stack", under=["setarch", "-R"], status=0)
    assert result["status"] == "pass"


@needs_root
def test_a_huge_page_is_not_judged_without_one(pmucheck):
    result = pmucheck.result("content.sample.huge-page", under=WITHOUT_THP, status=4)
    assert "not given a huge page" in result["reason"]


@needs_root
def test_a_cgroup_is_not_judged_without_cgroup2(pmucheck):
    if subprocess.run([*WITHOUT_CGROUP2, "true"]).returncode != 0:
        pytest.skip("no mount namespace can be made here")
    result = pmucheck.result("content.sample.cgroup", under=WITHOUT_CGROUP2, status=4)
    assert result["remedy"] == "mount cgroup2"


@needs_root
def test_a_probed_function_may_begin_with_endbr(pmucheck):
    """It does in the build of `scripts/test --sanitize-readers`."""
    result = pmucheck.result("content.traced.uprobe")
    if "uprobe events" in result["reason"]:
        pytest.skip(result["reason"])
    assert result["status"] == "pass", result["reason"]


@pytest.mark.parametrize("case, statuses", [
    ("sound.forking-command", {"pass", "skip"}),  # by how many faults the shell takes
    ("sound.sigtrap-in-kernel", {"skip"}),
    ("sound.never-occurs", {"skip"}),
    ("sound.full-ring-then-fork", {"skip", "xfail"}),  # by whether the fork resets the lost count
])
def test_a_case_that_looks_like_a_fault_does_not_fail(pmucheck, case, statuses):
    result = pmucheck.result(case, "--cases", ROOT / "fixtures/misleading-cases.yaml")
    assert result["status"] in statuses, result["reason"]


@needs_root
def test_a_profilers_low_rate_on_whole_cpus_holds(pmucheck):
    result = pmucheck.result("mine.whole-cpus-at-19-hz", "--trials", 3,
                             "--cases", ROOT / "fixtures/profilers.yaml", status=0)
    assert result["metrics"]["rates"] == [19]


@needs_root
def test_a_kernel_is_not_said_to_lack_kprobes_where_sys_is_not_mounted(pmucheck):
    without_sys = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /sys && exec "$@"', "sh"]
    if subprocess.run([*without_sys, "true"]).returncode != 0:
        pytest.skip("no mount namespace can be made here")
    result = pmucheck.result("target.task.kprobe", under=without_sys, status=4)
    assert "/sys is not mounted" in result["reason"] and "sysfs" in result["remedy"]
