"""'pmucheck diagnose' on programs whose stacks are whole, too deep, or without frame pointers."""

import json
import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from ..support import ROOT
from ..support.made_up_recordings import named_causes
from .test_diagnose import RECORD, pytestmark as needs_perf

SOURCES = ROOT / "fixtures/stacks"
KEEP, OMIT = "-fno-omit-frame-pointer", "-fomit-frame-pointer"
CUT, BROKEN = "truncated-stacks", "broken-stacks"
pytestmark = needs_perf
# Other machines keep a back chain, or leave the frame pointer alone, whatever the flags.
needs_x86 = pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("cc")
    or Path("/proc/sys/kernel/perf_event_max_stack").read_text() != "127\n",
    reason="needs x86_64, a C compiler and the default kernel.perf_event_max_stack")


@pytest.fixture
def diagnose(pmucheck, tmp_path):
    def run(options, *command, flags=(), status=0):
        output = [] if "-o" in options.split() else ["-o", "perf.data"]
        pmucheck("diagnose", *flags, "--json", "report.json", "--", *RECORD, *output,
                 *options.split(), "--", *command, cwd=tmp_path, status=status,
                 env={**os.environ, "HOME": str(tmp_path)})
        return json.loads((tmp_path / "report.json").read_text())
    return run


def stack_causes(report):
    return {cause: each for cause, each in named_causes(report).items() if cause in (CUT, BROKEN)}


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    """A program that has frame pointers, with a library that has none."""
    folder = tmp_path_factory.mktemp("shapes")
    subprocess.run(["cc", "-O2", OMIT, "-DWITHOUT_FRAMES", "-shared", "-fPIC",
                    SOURCES / "library.c", "-o", folder / "libbare.so"], check=True)
    subprocess.run(["cc", "-O2", KEEP, SOURCES / "shapes.c", folder / "libbare.so", "-pthread",
                    "-o", folder / "shapes"], check=True)
    return folder / "shapes"


@needs_x86
@pytest.mark.parametrize("flags, graph, cause", [
    (f"-O0 {KEEP}", "fp", CUT), (f"-O2 {KEEP} -static", "fp", CUT),
    (f"-O1 {OMIT} -no-pie", "fp", BROKEN), (f"-O2 {OMIT} -static", "fp", BROKEN),
    (f"-O0 {OMIT} -static-pie", "fp", BROKEN), (f"-O0 {OMIT}", "dwarf", CUT),
    (f"-O1 {OMIT}", "dwarf", None), (f"-O0 {KEEP}", "dwarf,32768", None),
])
def test_deep_stacks_get_the_right_cause(diagnose, tmp_path, flags, graph, cause):
    subprocess.run(["cc", *flags.split(), SOURCES / "deep.c", "-o", tmp_path / "deep"], check=True)
    causes = stack_causes(diagnose(f"-e cpu-clock:u -F 500 --call-graph {graph}", "./deep"))
    assert list(causes) == ([cause] if cause else [])
    assert all(each["share"] > 0.9 for each in causes.values())


@needs_x86
@pytest.mark.parametrize("options, arguments, cause", [
    ("-g", "main 5 syscalls", None), ("-g", "thread 5 spin", None), ("-g -z", "fork 5 spin", None),
    ("-g", "main 5 library", BROKEN), ("-g -o -", "thread 5 library", BROKEN),
    ("-g", "fork 5 callback", BROKEN), ("-g --threads", "thread 300 syscalls", CUT),
    ("--call-graph fp,4", "fork 5 spin", CUT), ("--call-graph dwarf -F 1000", "fork 5 spin", None),
    ("--call-graph dwarf -F 1000", "thread 5 spin", None),
    ("--call-graph dwarf -F 1000", "thread 300 spin", CUT),
])
def test_threads_forks_and_libraries(diagnose, shapes, options, arguments, cause):
    causes = stack_causes(diagnose(f"-e cpu-clock {options}", shapes, *arguments.split()))
    assert list(causes) == ([cause] if cause else [])
    if cause == BROKEN:
        assert causes[cause]["objects"][0] == str(shapes.with_name("libbare.so"))


@needs_x86
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_recording_of_whole_cpus_names_the_library(diagnose, shapes):
    report = diagnose("-e cpu-clock -a -g", "sh", "-c", f"for _ in 1 2 3; do {shapes} main 5 "
                      "library; done", flags=["--fail-on", BROKEN], status=1)
    assert str(shapes.with_name("libbare.so")) in stack_causes(report)[BROKEN]["objects"]


@pytest.mark.parametrize("options", ["-e cycles", "-F 1000"])
def test_a_clock_is_a_substitute_exactly_where_there_is_no_pmu(pmucheck, diagnose, options):
    report = diagnose(options, pmucheck.path, "workload", "spin", "--ms", "100")
    text = named_causes(report).get("substituted", {"text": ""})["text"]
    assert ("in place of cycles" in text) == ("clock" in report["recordings"][0]["events"][0])


def test_a_frequency_that_perf_lowered_is_gated(pmucheck, diagnose):
    most = int(Path("/proc/sys/kernel/perf_event_max_sample_rate").read_text())
    report = diagnose(f"-e page-faults:u -F {4 * most}", pmucheck.path, "workload", "page-faults",
                      flags=["--fail-on", "substituted=50%"], status=1)
    assert named_causes(report)["substituted"]["share"] == 0.75
