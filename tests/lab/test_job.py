"""Command lines on their way to a target, and files on their way back."""

import subprocess

import pytest

from pmucheck.base.errors import LabError, UsageError
from pmucheck.job.plan import PACK, plan_job, unpack
from pmucheck.job.run import Run
from pmucheck.targets.local import Local

DEFAULTS = {"run": [["--profile", "qemu-s390x"], ["--tune-system"]], "explore": [["--disposable"]]}


@pytest.mark.parametrize("given, expected", [
    ("", "run --profile qemu-s390x --tune-system --json report.json"),
    ("group.*", "run group.* --profile qemu-s390x --tune-system --json report.json"),
    ("run --profile=generic --json x", "run --profile generic --json report.json --tune-system"),
    ("explore --seed 2", "explore --seed 2 --disposable --json report.json"),
    ("probe", "probe"),
    ("run --help", "run --help"),
])
def test_a_command_gets_its_own_defaults_and_the_users_options_win(given, expected):
    assert plan_job(given.split(), DEFAULTS).args == expected.split()


def test_named_files_are_carried_and_do_not_collide(write):
    cases, profile = write("a/x/deep/c.yaml", "").parents[1], write("b/x", "")
    job = plan_job(["run", "--cases", str(cases), f"--profile={profile}"])
    assert job.args[:5] == ["run", "--cases", "../in/2/x", "--profile", "../in/4/x"]
    assert job.inputs == {"in/2/x/deep/c.yaml": cases / "deep/c.yaml", "in/4/x": profile}


@pytest.mark.parametrize("args, message", [
    ("--junit /x.xml", "relative path"),
    ("calibrate --out /abs/m.yaml", "relative path"),
    ("--evidence ../ev", "relative path"),
    ("--cases no/such", "no such file"),
    ("--journal j", "uses --journal itself"),
])
def test_paths_that_cannot_work_are_refused(args, message):
    with pytest.raises(UsageError, match=message):
        plan_job(args.split())


def test_packed_files_unpack(tmp_path):
    files = {"status": b"0\n", "stdout": b"", "stderr": b"9 x\n", "out/a b/c\\": bytes(range(256))}
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    assert unpack(subprocess.check_output(["sh", "-c", PACK], cwd=tmp_path)) == files


@pytest.mark.parametrize("data", [b"1 out/../../x\nA", b"1 /x\nA", b"5 out/x\nA", b"rubbish"])
def test_names_that_leave_the_folder_and_short_data_are_refused(data):
    with pytest.raises(LabError):
        unpack(data)


def test_a_link_in_the_output_folder_is_not_followed(tmp_path, pmucheck):
    (tmp_path / "out").mkdir()
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "out/sub").symlink_to(tmp_path / "elsewhere")
    run = Run(Local(pmucheck.path), ["period.sweep.page-faults", "--junit", "sub/x.xml"],
              tmp_path / "out")
    with pytest.raises(UsageError, match="leaves the output folder"):
        list(run.results())
    assert not list((tmp_path / "elsewhere").iterdir())


def test_an_error_names_a_carried_file_by_its_path_at_home(tmp_path, pmucheck, write):
    cases = write("mine.yaml", "- id: mine.one\n  event: page-faults\n")
    run = Run(Local(pmucheck.path), ["run", "--cases", str(cases)], tmp_path / "out")
    assert not list(run.results()) and run.status == 2
    assert str(cases) in run.stderr and "../in" not in run.stderr
