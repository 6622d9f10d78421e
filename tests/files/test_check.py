"""'pmucheck check' on saved recordings: whole, cut short and damaged."""

import gzip
import struct

import pytest

from ..support import ROOT
from .recordings import (FIXTURES, GROUP, PIPE, SOUND, THROTTLED, listed, results_of, saved,
                         statuses, unpacked)


@pytest.mark.parametrize("path, entry", listed())
def test_a_recording_gives_its_figures_and_verdicts(pmucheck, tmp_path, path, entry):
    report = pmucheck.report("check", unpacked(tmp_path, path), "--profile", "generic")
    (recording,) = report["recordings"]
    assert {key: recording[key] for key in entry["recording"]} == entry["recording"]
    assert not recording["partial"]
    assert report["machine"]["arch"] == (entry["arch"] or "")
    assert report["machine"]["kernel"] == (entry["kernel"] or "")
    for check, verdict in entry.get("verdicts", {}).items():
        assert statuses(report, check) in ([["pass"]] if verdict == "holds" else
                                           [["fail"], ["xfail"]])


@pytest.mark.parametrize("path", [GROUP, PIPE, FIXTURES / "s390x-6.1-zstd.data"])
def test_standard_input_reads_as_the_file_does(pmucheck, path):
    from_file = pmucheck.report("check", path)
    from_pipe = pmucheck.report("check", "-", input=path.read_bytes())
    assert from_pipe["results"] == from_file["results"]
    assert from_pipe["recordings"][0] == {**from_file["recordings"][0], "file": "-"}


def test_each_file_is_judged_for_its_own_machine_under_ids_of_its_own(pmucheck):
    report = pmucheck.report("check", GROUP, THROTTLED, GROUP)
    assert [each["profile"] for each in report["recordings"]] == ["s390x", "aarch64", "s390x"]
    ids = [result["id"] for result in report["results"]]
    assert len(set(ids)) == len(ids)
    assert statuses(report, "group-agreement") == ["pass", "xfail", "pass"]


def test_a_check_that_cannot_be_answered_says_what_to_record(pmucheck):
    output = pmucheck("check", PIPE, status=0).stdout
    for advice in ("{cycles,cycles}:Su", "--count", "-j FILTER", "--switch-events", "-F N"):
        assert advice in output


def test_the_judging_flags_apply(pmucheck):
    pmucheck("check", THROTTLED, status=0)
    pmucheck("check", THROTTLED, "--strict", status=1)
    pmucheck("check", THROTTLED, "--exit-codes", "bisect", status=1)
    pmucheck("check", SOUND, "--require", "branch.*", status=1)


@pytest.mark.parametrize("count, status", [("740", "pass"), ("750", "pass"), ("800", "fail"),
                                           ("7,400", "fail"), ("700", "fail")])
def test_a_count_is_the_reference(pmucheck, count, status):
    assert statuses(pmucheck.report("check", PIPE, "--count", count), "sample-count") == [status]


@pytest.mark.parametrize("form, count", [("text", 120501), ("csv", 120501), ("json", 120502)])
@pytest.mark.parametrize("windows", [False, True])
def test_a_count_is_read_from_perf_stat(pmucheck, tmp_path, form, count, windows):
    text = (ROOT / f"fixtures/perf-stat/{form}.txt").read_bytes()
    path = tmp_path / "stat"
    path.write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") if windows else text)
    report = pmucheck.report("check", PIPE, "--count", path)
    (result,) = results_of(report, "sample-count")
    assert result["metrics"]["reference"] == count
    assert "modes differ" in report["warnings"][0]


@pytest.mark.parametrize("count", ["12.5", "-3", "many"])
def test_a_bad_count_is_refused(pmucheck, count):
    assert "give a whole number" in pmucheck("check", PIPE, f"--count={count}", status=2).stderr


@pytest.mark.parametrize("keep", [0.1, 0.5, 0.9999])
def test_a_file_that_is_cut_short_never_passes(pmucheck, tmp_path, keep):
    data = SOUND.read_bytes()
    report = pmucheck.report("check", saved(tmp_path, data[:int(len(data) * keep)]), status=4)
    assert report["recordings"][0]["partial"]
    assert "cut short" in report["warnings"][0]


@pytest.mark.parametrize("size", [16, 20, 60])
def test_a_pipe_that_ends_before_its_first_event_is_partial(pmucheck, size):
    report = pmucheck.report("check", "-", input=PIPE.read_bytes()[:size], status=4)
    assert report["recordings"][0]["partial"]


def test_a_damaged_record_before_the_run_is_named_with_its_offset(pmucheck):
    data = PIPE.read_bytes()
    after_first = 16 + struct.unpack_from(">H", data, 22)[0]
    deferred_chain = struct.pack(">IHH", 22, 0, 8)
    done = pmucheck("check", "-", input=data[:after_first] + deferred_chain + data[after_first:],
                    status=2)
    assert "at offset" in done.stderr and "among the records before it" in done.stderr


def test_samples_that_were_cut_off_are_no_shortfall(pmucheck):
    report = pmucheck.report("check", "-", "--count", 740, input=PIPE.read_bytes()[:-1001])
    assert statuses(report, "sample-count") == ["skip"]


def test_a_killed_writer_leaves_what_can_still_be_violated(pmucheck, tmp_path):
    data = bytearray(THROTTLED.read_bytes())
    offset, size = struct.unpack_from("<QQ", data, 40)
    struct.pack_into("<Q", data, 48, 0)
    report = pmucheck.report("check", saved(tmp_path, data[:offset + size]), "--strict", status=1)
    assert (report["recordings"][0]["samples"], report["recordings"][0]["partial"]) == (113, True)
    assert results_of(report, "group-agreement")[0]["shape"] == "member-runs-while-throttled"


def test_text_after_a_pipe_is_a_warning(pmucheck):
    data = PIPE.read_bytes() + b"[ perf record: Woken up ]\n"
    report = pmucheck.report("check", "-", "--count", 740, input=data, status=0)
    assert "perf record: Woken up" in report["warnings"][0]


def test_a_damaged_record_is_named_with_its_offset(pmucheck, tmp_path):
    data = bytearray(SOUND.read_bytes())
    (offset,) = struct.unpack_from("<Q", data, 40)
    offset += struct.unpack_from("<H", data, offset + 6)[0]
    struct.pack_into("<H", data, offset + 6, 0)
    error = pmucheck("check", saved(tmp_path, data), status=2).stderr
    assert f"at offset {offset} " in error and "has the size 0" in error


@pytest.mark.parametrize("data, cause", [
    (b"", "it is empty"), (b"# perf report\n" * 9, "does not begin with PERFILE2"),
    (gzip.compress(b"PERFILE2", mtime=0), "packed with gzip"), (b"PERFILE2h", "inside its header"),
    (bytes(200), "never written")], ids=lambda value: value if isinstance(value, str) else "")
def test_what_is_no_recording_is_refused(pmucheck, tmp_path, data, cause):
    assert cause in pmucheck("check", saved(tmp_path, data), status=2).stderr


def test_bad_paths_are_refused(pmucheck, tmp_path):
    assert "cannot open it" in pmucheck("check", tmp_path / "none", status=2).stderr
    assert "neither evidence" in pmucheck("check", tmp_path, status=2).stderr
    assert "only once" in pmucheck("check", "-", "-", status=2).stderr
    path = saved(tmp_path, SOUND.read_bytes())
    assert "be overwritten" in pmucheck("check", path, "--json", path, status=2).stderr
    assert path.read_bytes() == SOUND.read_bytes()
