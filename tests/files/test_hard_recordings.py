"""Recordings of healthy kernels that are easy to misjudge, and real ones with a fault put in."""

import re
import struct
from pathlib import Path

import pytest

from ..support import ROOT
from .recordings import (OUTSIDE, THROTTLED, listed, needs_outside_recordings, results_of, saved,
                         statuses, unpacked)

HARD = ROOT / "fixtures/hard-recordings"
SAMPLE = 9
# In the order in which a sample has them.
FIELDS = {"identifier": 1 << 16, "ip": 1, "tid": 2, "time": 4, "addr": 8, "id": 1 << 6,
          "stream_id": 1 << 9, "cpu": 1 << 7, "period": 1 << 8}


def places_of(data, field):
    """The offset of that field in each sample, of a little-endian file with one layout."""
    attrs, _, at, size = struct.unpack_from("<4Q", data, 24)
    (sample_type,) = struct.unpack_from("<Q", data, attrs + 24)
    offset = 8 + 8 * [name for name, bit in FIELDS.items() if sample_type & bit].index(field)
    end = at + size
    while at < end:
        kind, _, length = struct.unpack_from("<IHH", data, at)
        if kind == SAMPLE:
            yield at + offset
        at += length


@pytest.mark.parametrize("giants", [1, 2, 3, 10, 49, 0.5, 1.0])
def test_any_number_of_giant_periods_fails(pmucheck, tmp_path, giants):
    data = bytearray((HARD / "three-giant-periods.data").read_bytes())
    places = list(places_of(data, "period"))
    for at in places:
        if struct.unpack_from("<Q", data, at)[0] == 10**14:
            data[at:at + 8] = data[places[-1]:places[-1] + 8]
    assert statuses(pmucheck.report("check", saved(tmp_path, data)), "period-outlier") == ["pass"]
    for at in places[-(giants if isinstance(giants, int) else int(giants * len(places))):]:
        struct.pack_into("<Q", data, at, 10**14)
    report = pmucheck.report("check", saved(tmp_path, data), status=1)
    assert statuses(report, "period-outlier") == ["fail"]


@pytest.mark.parametrize("name, count, check, status, words", [
    ("three-giant-periods.data", None, "period-outlier", "fail", "period"),
    ("clock-group-sleeper.data", None, "group-agreement", "pass", "agree"),
    ("switches-not-inherited.data", None, "offcpu-minimum", "skip", "inherit"),
    ("clock-stolen.data", "clock-stolen.stat", "sample-count", "skip", "stolen"),
    ("faults.data", "faults-other-run.stat", "sample-count", "pass", "122"),
    ("faults.data", "faults-repeated.stat", "sample-count", "pass", "122"),
    ("gcc-not-inherited.data", "gcc.stat", "sample-count", "skip", "children"),
    ("weighted-tracepoint.data.xz", "weighted-tracepoint.stat", "sample-count", "skip", "weight"),
])
def test_the_right_verdict(pmucheck, tmp_path, name, count, check, status, words):
    report = pmucheck.report("check", unpacked(tmp_path, HARD / name),
                             *(["--count", HARD / count] if count else []))
    (result,) = results_of(report, check)
    assert result["status"] == status and words in result["reason"] + result["remedy"], result
    assert report["summary"]["fail"] == (status == "fail")


def test_lost_samples_are_named_with_their_share_and_the_remedy(pmucheck, tmp_path):
    path = unpacked(tmp_path, HARD / "lossy.data.xz")
    (account,) = pmucheck.report("check", path, status=0)["recordings"][0]["accounts"]
    assert (account["lost"], account["due"]) == (344, None)
    assert sum(account["timeline"]["samples"]) == account["samples"]
    share = 344 / (344 + account["samples"])
    assert account["shortfalls"][0]["share"] == pytest.approx(share)
    verdict = pmucheck("check", path, "--quiet").stdout
    assert re.search(r"344 samples were lost \([\d.]+% of all\); raise -m", verdict)
    assert "Losses over time, in steps of" in pmucheck("check", path, "--html", "-").stdout


def test_throttling_does_not_excuse_any_count(pmucheck):
    (account,) = pmucheck.report("check", THROTTLED)["recordings"][0]["accounts"]
    count = account["samples"] * account["period"] * 1000
    report = pmucheck.report("check", THROTTLED, "--count", count)
    assert account["throttled_ns"] > 0 and statuses(report, "sample-count") == ["skip"]


def test_a_short_command_line_section_is_a_warning(pmucheck, tmp_path):
    data = bytearray((HARD / "faults.data").read_bytes())
    at, size = struct.unpack_from("<QQ", data, 40)
    (features,) = struct.unpack_from("<Q", data, 72)
    cmdline = 11
    entry = at + size + 16 * bin(features & ((1 << cmdline) - 1)).count("1")
    struct.pack_into("<Q", data, entry + 8, 30)
    report = pmucheck.report("check", saved(tmp_path, data), status=0)
    assert "CMDLINE" in report["warnings"][0]


def test_the_table_of_a_repeated_perf_stat_is_no_count(pmucheck, write):
    table = (ROOT / "fixtures/perf-stat/table.txt").read_text().replace(" 49 ", " 30500 ")
    report = pmucheck.report("check", HARD / "faults.data", "--count", write("stat", table))
    (account,) = report["recordings"][0]["accounts"]
    assert account["due"] == 30500 // account["period"]


def test_the_kernel_is_not_blamed_for_a_file_that_perf_inject_wrote(pmucheck, tmp_path):
    data = THROTTLED.read_bytes()
    assert statuses(pmucheck.report("check", THROTTLED), "file-stream") == ["pass"]
    assert data.count(b"record\0") == 1
    report = pmucheck.report("check", saved(tmp_path, data.replace(b"record\0", b"inject\0")))
    (result,) = results_of(report, "file-stream")
    assert result["status"] == "skip" and "perf inject" in result["reason"]


@needs_outside_recordings
def test_branch_stacks_that_perf_inject_made_of_a_trace_are_not_judged(pmucheck):
    path = Path(OUTSIDE, "public/branch-etm-injected-hwindex.data")
    (result,) = results_of(pmucheck.report("check", path), "branch-empty")
    assert result["status"] == "skip" and "perf inject" in result["reason"]


def test_no_control_byte_of_a_recording_reaches_the_terminal(pmucheck):
    done = pmucheck("check", HARD / "control-bytes.data")
    assert done.stdout and not re.search("[\0-\t\v-\x1f\x7f-\x9f\ufffd]", done.stdout + done.stderr)


@pytest.mark.parametrize("field, change, check, shape", [
    ("ip", lambda ip: ip | 0xFFFF << 48, "file-mode", "mode-against-address"),
    ("ip", lambda ip: ip ^ 1 << 40, "file-origin", "unmapped-address"),
    ("tid", lambda both: both + (7 << 32), "file-origin", "unknown-task"),
    ("time", lambda time: 2**62 - time * 1000, "file-stream", "time-goes-back"),
])
def test_a_fault_put_into_a_real_recording_fails(pmucheck, tmp_path, field, change, check, shape):
    data = bytearray((HARD / "faults.data").read_bytes())
    assert statuses(pmucheck.report("check", saved(tmp_path, data)), check) == ["pass"]
    for at in places_of(data, field):
        struct.pack_into("<Q", data, at, change(*struct.unpack_from("<Q", data, at)))
    (result,) = results_of(pmucheck.report("check", saved(tmp_path, data), status=1), check)
    assert result["shape"] == shape


@pytest.mark.parametrize("path, entry", listed())
def test_no_file_check_fails_a_real_recording_and_three_judge_it(pmucheck, tmp_path, path, entry):
    results = pmucheck.report("check", unpacked(tmp_path, path))["results"]
    of_any_file = [each for each in results if each["check"].startswith("file-")]
    # The samples of QEMU's POWER10 all claim kernel mode, user addresses or not.
    wrong = ["file-mode"] if path.name.startswith("ppc64le-6.1-branches") else []
    assert wrong == [one["check"] for one in of_any_file if one["status"] not in ("pass", "skip")]
    judged = {each["check"] for each in results if each["status"] != "skip"}
    if entry["recording"]["samples"] >= 100 and len(judged) < 3:
        assert all(each["remedy"] for each in of_any_file if each["status"] == "skip")
        assert len(judged) >= 2 or "not the kernel's" in of_any_file[0]["reason"]


def test_a_sender_that_was_only_preempted_is_no_fault(pmucheck):
    report = pmucheck.report("check", HARD / "sender-never-blocks.data", status=0)
    (result,) = [each for each in report["results"] if each["check"] == "offcpu-minimum"]
    assert result["status"] != "fail" and result["trials"]
