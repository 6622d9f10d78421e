"""No output of the lab or the plugin destroys an input, or shows more than a recording does."""

import os

import pytest

from pmucheck.base.errors import UsageError
from pmucheck.job.plan import plan_job
from pmucheck.job.run import Run
from pmucheck.job.target import Target
from pmucheck.targets.initramfs import initramfs
from pmucheck.targets.local import Local

from .test_bisect import make_history

RUN = "run --arch s390x --kernel 6.12 --refresh --out o --"
BISECT = "bisect a.b --good 6.1 --bad 6.12 --arch s390x --out o"
REFUSAL = "would overwrite or remove the input"


class Sending(Target):
    def __init__(self, files):
        self.files = {"status": b"0", **{f"out/{name}": data for name, data in files.items()}}

    def launcher(self, out):
        return []

    def execute(self, job, log, timeout):
        yield {"event": "progress", "text": ""}
        return self.files


def mode(path):
    return path.stat().st_mode & 0o777


@pytest.fixture
def refused(lab, write, tmp_path):
    """The cache is a file, so a command that the guard lets through cannot build or fetch."""
    cache = write("cache", "")

    def run(line):
        before = sorted(tmp_path.rglob("*"))
        said = lab(*line.split(), status=2, PMUCHECK_CACHE=str(cache), PMUCHECK_NO_INSTALL="1")
        assert REFUSAL in said.stderr and "choose another output folder" in said.stderr
        assert sorted(tmp_path.rglob("*")) == before
    return run


@pytest.mark.parametrize("line, name", [
    (RUN + " run --baseline {}", "o/report.json"),
    (RUN + " run --baseline {} --json a.json", "o/a.json"),
    (RUN + " run --cases o --tmt c.yaml", "o/c.yaml"),
    (RUN + " check o/ev --json ev/evidence.json", "o/ev/evidence.json"),
    (RUN + " run --known-issues {} --evidence ev", "o/ev/a/b"),
    (RUN + " explore --cases {}", "o/findings/explore.1.yaml"),
    ("run --arch s390x --kernel {} --out o", "o/console.log"),
    (BISECT + " -- --baseline {}", "o/steps/6.1.1/run-1/report.json"),
    ("score --out o -- --baseline {}", "o/no-fault-1-cpu/report.json"),
    ("score --out o -- --cases {}", "o/faults/x/c.yaml"),
    ("coverage --out o -- --baseline {}", "o/coverage.json"),
    ("reference --kernel {} --out o", "o/s390x.json"),
])
def test_each_command_refuses_before_it_does_anything(refused, write, line, name):
    path = write(name, "mine")
    refused(line.format(name))
    assert path.read_text() == "mine"


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_hides_no_input(refused, write, tmp_path, link):
    (tmp_path / "o").mkdir()
    link(write("base.json", "mine"), tmp_path / "o/report.json")
    refused(RUN + " run --baseline base.json")


def test_the_profile_that_another_extends_is_an_input(refused, write):
    write("o/parent.yaml", "about: Mine.")
    write("child.yaml", "extends: o/parent.yaml")
    refused(RUN + " run --profile child.yaml --tmt parent.yaml")


def test_a_tree_among_the_steps_is_an_input(refused, tmp_path):
    (tmp_path / "o/steps").mkdir(parents=True)
    make_history(tmp_path / "o/steps/tree", "o")
    refused(BISECT + " --tree o/steps/tree")


@pytest.mark.parametrize("name, more", [
    ("pmucheck-results/local/report.json", []), ("base.json", ["--junitxml=base.json"])])
def test_the_plugin_refuses_too(driver, write, name, more):
    path = write(name, "mine")
    assert REFUSAL in driver("--target", "local", f"--pmucheck-args=--baseline {name}", *more,
                             "-k", "errno.attr", status=2)
    assert path.read_text() == "mine"


def test_a_file_that_the_target_names_replaces_nothing_of_the_users(write, tmp_path):
    base, outside = write("o/base.json", "mine"), write("outside", "mine")
    (tmp_path / "o/link").symlink_to(outside)
    for name, why in (("base.json", REFUSAL), ("link", "leaves the output folder")):
        with pytest.raises(UsageError, match=why):
            list(Run(Sending({name: b""}), ["--baseline", str(base)], tmp_path / "o").results())
    assert base.read_text() == outside.read_text() == "mine"


def test_rewritten_outputs_keep_their_modes_and_links(pmucheck, scripted_cases, write, tmp_path):
    cases = scripted_cases(a=None)
    out = (cases if cases.is_dir() else cases.parent) / "o"  # a folder of cases may hold outputs
    out.mkdir()
    names = ("report.json", "journal.jsonl", "console.log", "j.xml")
    for name in names:
        write(f"kept/{name}", "stale").chmod(0o640)
        (out / name).symlink_to(tmp_path / "kept" / name)
    args = ["own.a", "--cases", str(out.parent), "--junit", "j.xml"]
    assert len(list(Run(Local(pmucheck.path), args, out).results())) == 1
    for path in (out / name for name in names):
        assert path.is_symlink() and mode(path) == 0o640 and path.read_text() != "stale"


@pytest.mark.parametrize("command, source, made", [
    ("check", 0o600, 0o600), ("check", 0o640, 0o640), ("check", 0o644, 0o644),
    ("diagnose", 0o644, 0o600)])
def test_what_comes_back_is_as_private_as_the_recording(write, tmp_path, command, source, made):
    recording = write("perf.data", "PERFILE2")
    recording.chmod(source)
    write("o/old.html", "").chmod(0o644)
    target = Sending({"old.html": b"", "new.html": b"", "perf.data": b"PERFILE2"})
    list(Run(target, [command, str(recording)], tmp_path / "o").results())
    assert (mode(tmp_path / "o/old.html"), mode(tmp_path / "o/perf.data")) == (made, 0o600)
    assert not any(mode(path) & 0o044 & ~made for path in (tmp_path / "o").iterdir())


def test_a_recording_stays_private_on_a_target(write, tmp_path):
    recording, program = write("perf.data", "PERFILE2"), write("program", "")
    recording.chmod(0o600)
    archive = initramfs(plan_job(["check", str(recording)]), program, program)
    header = archive[:archive.index(b"job/in/1/perf.data\0")][-110:]
    assert int(header[14:22], 16) & 0o077 == 0
    program.write_text('#!/bin/sh\nstat -c %a .. "$2"\n')
    program.chmod(0o755)
    run = Run(Local(program), ["check", str(recording)], tmp_path / "o")
    list(run.results())
    assert run.stdout.split() == [b"700", b"700"]
