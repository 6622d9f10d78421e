"""What 'pmucheck diagnose' does to the user's files, and recordings whose CMDLINE is one word."""

import stat
import struct
import subprocess

import pytest

from . import test_diagnose
from .test_diagnose import RECORD

pytestmark = test_diagnose.pytestmark


def test_a_piped_recording_stays_whole_when_its_copy_does_not_fit(pmucheck, tmp_path):
    # RLIMIT_FSIZE fails the writes to the copy as a full TMPDIR does, and spares the pipe.
    done = subprocess.run(
        ["prlimit", "--fsize=65536", pmucheck.path, "diagnose", "--", *RECORD, "-e",
         "page-faults:u", "-c", "1", "-m", "512", "-o", "-", pmucheck.path, "workload",
         "page-faults", "--count", "20000"], capture_output=True)
    assert done.returncode == 2 and b"is whole, but was not judged" in done.stderr
    (recording,) = pmucheck.report("check", "-", input=done.stdout)["recordings"]
    assert recording["samples"] >= 20000 and not recording["partial"]


@pytest.mark.parametrize("output", ["perf.data", "-"])
def test_the_reports_are_as_private_as_the_recording(pmucheck, tmp_path, output):
    pmucheck("diagnose", "--json", "r.json", "--html", "r.html", "--", *RECORD, "-o", output,
             "env", "TOKEN=x", "touch", "own", cwd=tmp_path, umask=0o022)
    modes = [stat.S_IMODE((tmp_path / name).stat().st_mode) for name in ("r.json", "r.html", "own")]
    assert modes == [0o600, 0o600, 0o644]


def test_a_misspelt_require_is_an_error_that_keeps_the_report(pmucheck, tmp_path):
    done = pmucheck("diagnose", "--require", "nosuch.*", "--json", "r.json", "--", *RECORD, "-o",
                    "perf.data", "true", cwd=tmp_path, status=2)
    assert "no result matches 'nosuch.*'" in done.stderr and (tmp_path / "r.json").exists()


def drop_arguments(path):
    """Leaves one word in CMDLINE, the feature 11, as perf 6.18 to 7.0 does."""
    data = bytearray(path.read_bytes())
    offset, size, _, _, features = struct.unpack_from("=5Q", data, 40)
    earlier = bin(features & ((1 << 11) - 1)).count("1")
    (section,) = struct.unpack_from("=Q", data, offset + size + 16 * earlier)
    struct.pack_into("=I", data, section, 1)
    path.write_bytes(data)


@pytest.mark.parametrize("option", ["-g", "-a", "-C0", "-D100", "--switch-output=1s"])
def test_an_option_that_perf_did_not_save_raises_no_alarm(pmucheck, tmp_path, option):
    script = "(for i in 1 2 3 4 5 6; do i=0; while [ $i -lt 9000 ]; do i=$((i+1)); done; " \
        "sleep 0.25; done) & wait"
    if subprocess.run([*RECORD, option, "-o", tmp_path / "p", "sh", "-c", script]).returncode:
        pytest.skip(f"this user cannot record with {option}")
    assert list(tmp_path.iterdir())
    for path in tmp_path.iterdir():
        failures = pmucheck.report("check", path)["summary"]["fail"]
        drop_arguments(path)
        assert pmucheck.report("check", path)["summary"]["fail"] == failures
