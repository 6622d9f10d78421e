"""No output replaces an input or another output, and none is more readable than its source."""

import json
import os
import shutil
import stat

import pytest

from ..support import ROOT
from ..support.made_up_reports import result, save

CASE = "wakeup.events.page-faults"
MINE = "- {id: mine, events: 'page-faults:u', period: 7, check: known-work, " \
    "workload: {name: page-faults, count: 100}}\n"
RECORDING = ROOT / "fixtures/hard-recordings/stray-addresses-one-word-cmdline.data"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture(scope="module")
def evidence(pmucheck, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "ev"
    pmucheck("run", CASE, "--evidence", folder)
    return folder


@pytest.fixture
def inputs(write, evidence, tmp_path):
    """A folder with one input of each kind. Most names do not tell the kind."""
    for name, text in {"case": MINE, "cases/mine.yaml": MINE, "issues": "[]", "counts": "1000\n",
                       "profiles/child": "extends: ../parent", "parent": "extends: generic",
                       "bisection": '{"finding": {"text": "a commit"}}', "other.yml": MINE,
                       "program": "#!/bin/sh\n"}.items():
        write(name, text)
    for name in ("a.json", "b.json", "c.json"):
        save(tmp_path / name, [result(CASE, "pass")])
    shutil.copy(RECORDING, tmp_path / "recording")
    shutil.copytree(evidence, tmp_path / "ev")
    (tmp_path / "empty").mkdir()
    return tmp_path


def refusal(pmucheck, folder, line, **options):
    before = contents(folder)
    done = pmucheck(*line.split(), cwd=folder, status=2, **options)
    assert contents(folder) == before and not done.stdout
    return done.stderr


@pytest.mark.parametrize("alias", ["itself", "symlink", "hard link"])
@pytest.mark.parametrize("line, victim", [
    (f"run {CASE} --known-issues issues --baseline a.json --json @", "a.json"),
    (f"run {CASE} --baseline a.json --journal @", "a.json"),
    (f"run {CASE} --add-known-issues issues --junit @", "issues"),
    (f"run {CASE} --known-issues issues --ktap @", "issues"),
    (f"run {CASE} --profile profiles/child --lava @", "parent"),
    ("run mine --cases case --tmt @", "case"),
    ("run mine --cases cases --tmt @", "cases/mine.yaml"),
    ("list --cases case --json @", "case"),
    ("audit mine --cases case --json @", "case"),
    ("calibrate mine --cases cases --out @", "cases/mine.yaml"),
    (f"calibrate {CASE} --profile profiles/child --out @", "parent"),
    ("explore --disposable --seconds 1 --known-issues issues --journal @", "issues"),
    ("reproduce mine --cases cases --c @", "cases/mine.yaml"),
    ("reproduce case --c @", "case"),
    (f"reproduce {CASE} --report a.json --mail @", "a.json"),
    (f"reproduce {CASE} --bisection bisection --mail @", "bisection"),
    ("check ev --json @", "ev/evidence.json"),
    ("check ev --json @", f"ev/{CASE}/case.json"),
    ("check ev --tmt @", f"ev/{CASE}/trial-1.yaml"),
    ("check recording --count counts --markdown @", "counts"),
    ("check recording --kcidb @", "recording"),
    ("diagnose --known-issues issues --html @ -- perf record true", "issues"),
    ("diagnose --known-issues issues -- perf record -o @ true", "issues"),
    ("diagnose --json @ -- perf record ./program", "program"),
    ("report a.json --json @", "a.json"),
    ("compare a.json b.json --markdown @", "b.json"),
    ("history a.json b.json --html @", "a.json"),
])
def test_an_output_that_is_an_input_is_refused(pmucheck, inputs, line, victim, alias):
    if alias != "itself":
        (os.symlink if alias == "symlink" else os.link)(inputs / victim, inputs / "alias")
        victim = "alias"
    assert "overwrit" in refusal(pmucheck, inputs, line.replace("@", victim))


def test_standard_input_is_an_input_too(pmucheck, inputs):
    line = "check recording --count - --json counts"
    shell = ["sh", "-c", 'exec "$@" <counts', "sh"]
    assert "overwrite the input" in refusal(pmucheck, inputs, line, under=shell)


@pytest.mark.parametrize("line, kind", [
    ("report --html a.json b.json", "a report"),
    ("report --json a.json b.json", "a report"),
    ("history --json a.json b.json c.json", "a report"),
    (f"run {CASE} --journal a.json", "a report"),
    ("probe --json a.json", "a report"),
    ("list --json other.yml", "YAML"),
    (f"run {CASE} --journal recording", "a recording"),
    (f"run {CASE} --json ev/evidence.json", "evidence"),
])
def test_a_file_of_another_kind_is_not_taken_for_an_output(pmucheck, inputs, line, kind):
    assert f"is {kind}, and would be overwritten" in refusal(pmucheck, inputs, line)


@pytest.mark.parametrize("line", [
    f"run {CASE} --json new --html ./new",
    f"run {CASE} --json new --journal dangling",
    f"run {CASE} --json empty/new --junit folder-link/new",
    f"run {CASE} --json - --journal /dev/stdout",
    f"run {CASE} --evidence new/ --json new",
    f"run {CASE} --evidence empty --json folder-link/evidence.json",
    "explore --disposable --seconds 1 --out empty --tmt empty/explore.running.yaml",
    f"reproduce {CASE} --c new --mail dangling",
    "diagnose --json new -- perf record -o new true",
    "diagnose --json new.old -- perf record -o new true",
])
def test_two_outputs_are_never_one_file(pmucheck, inputs, line):
    (inputs / "dangling").symlink_to("new")
    (inputs / "folder-link").symlink_to("empty")
    assert "would both write" in refusal(pmucheck, inputs, line)


@pytest.mark.parametrize("line", [
    "list mine --cases cases --json cases/list.json",
    "report a.json --json copy.json --html page.html --tmt results.yaml",
    "report a.json --html /dev/null --junit /dev/null",
    "compare a.json b.json --json comparison.json",
    "check ev --profile generic --json generic",
])
def test_a_command_may_replace_its_own_earlier_output(pmucheck, inputs, line):
    for _ in range(2):
        assert not pmucheck(*line.split(), cwd=inputs).stderr


@pytest.mark.parametrize("line", ["report a.json --json link", f"run {CASE} --json link"])
def test_a_rewritten_output_keeps_its_mode_and_its_link(pmucheck, inputs, line):
    target = inputs / "empty/target"
    (inputs / "link").symlink_to("empty/target")
    pmucheck(*line.split(), cwd=inputs, umask=0o022)
    assert mode_of(target) == 0o644
    for mode in (0o600, 0o664):
        target.write_text("old")
        target.chmod(mode)
        pmucheck(*line.split(), cwd=inputs, umask=0o022)
        assert (inputs / "link").is_symlink() and mode_of(target) == mode
        assert json.loads(target.read_text())["results"][0]["id"] == CASE


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
def test_what_is_made_from_a_recording_is_no_more_readable(pmucheck, inputs, mode):
    (inputs / "recording").chmod(mode)
    for line in ("check recording --json a.json --html new.html", "report a.json --junit new.xml"):
        pmucheck(*line.split(), cwd=inputs, umask=0o022)
    assert [mode_of(inputs / name) for name in ("a.json", "new.html", "new.xml")] == [mode] * 3
