"""'pmucheck run --evidence', judged again by 'pmucheck check' and opened by perf."""

import json
import os
import re
import shutil
import signal
import struct
import subprocess
from pathlib import Path

import pytest

GUEST = Path(__file__).resolve().parents[2] / "fixtures/evidence-s390x"
CASE = "group.agreement.page-faults"
STRICT_PROFILE = """
    rules:
      - {check: period-outlier, set: {largest_share: 1e-6, least_samples: 1},
         basis: measured, why: a test}
    """


@pytest.fixture
def guest(tmp_path):
    return Path(shutil.copytree(GUEST / "evidence", tmp_path / "evidence"))


def live(pmucheck, folder, *arguments):
    report = pmucheck.report("run", "--evidence", folder, *arguments)
    if not any(result["trials"] for result in report["results"]):
        pytest.skip("nothing can be sampled here")
    return report


@pytest.fixture(scope="module")
def whole_run(pmucheck, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evidence")
    return folder, live(pmucheck, folder)


def edit(path, change):
    value = json.loads(path.read_text())
    change(value)
    path.write_text(json.dumps(value))


def perf(*arguments):
    return subprocess.run(["perf", *map(str, arguments)], capture_output=True, check=True,
                          timeout=120, text=True, errors="replace").stdout


def test_every_case_of_a_run_is_judged_the_same_again(pmucheck, whole_run):
    folder, report = whole_run
    again = pmucheck.report("check", folder)
    for key in ("results", "machine", "profile", "summary", "complete"):
        assert again[key] == report[key]


def test_big_endian_evidence_gives_the_verdicts_of_its_guest(pmucheck):
    verdicts = json.loads((GUEST / "verdicts.json").read_text())
    again = pmucheck.report("check", GUEST / "evidence")
    assert {each["byte_order"] for each in again["recordings"]} == {"big"}
    for ours, theirs in zip(again["results"], verdicts, strict=True):
        assert (ours["id"], ours["status"]) == (theirs["id"], theirs["status"])
        assert theirs["metrics"].items() <= ours["metrics"].items()


@pytest.mark.skipif(not shutil.which("perf"), reason="perf is not installed")
def test_perf_opens_each_kind_of_case_and_finds_its_samples(pmucheck, whole_run):
    recordings = pmucheck.report("check", whole_run[0])["recordings"]
    by_family = {Path(each["file"]).parent.name.split(".")[0]: each for each in recordings}
    by_event = {each["events"][0].split(":")[0]: each for each in recordings}
    # For tracepoints perf's default key is 'trace', which crashes on samples without raw data.
    for each in [*by_family.values(), *by_event.values()]:
        dump = perf("report", "--sort", "sym", "-D", "-i", each["file"])
        assert len(re.findall(r"PERF_RECORD_SAMPLE\(", dump)) == each["samples"], each["file"]
        perf("script", "-i", each["file"])
        perf("report", "--sort", "sym", "--stdio", "-i", each["file"])


@pytest.mark.skipif(not shutil.which("perf"), reason="perf is not installed")
@pytest.mark.parametrize("case", [CASE, "frequency.outlier-forks.page-faults"])
def test_perf_resolves_the_symbols_of_the_workload(whole_run, case):
    lines = perf("script", "-F", "ip,sym", "-i", whole_run[0] / case / "trial-1.data").splitlines()
    assert sum(line.endswith(" touch_pages") for line in lines) > len(lines) / 2


def test_each_trial_is_kept(pmucheck, tmp_path):
    report = live(pmucheck, tmp_path, CASE, "--trials", 3)
    again = pmucheck.report("check", tmp_path)
    assert again["results"] == report["results"]
    assert len(again["recordings"]) == 3


def test_the_limits_of_the_run_outlive_their_file_and_yield_to_others(pmucheck, write, tmp_path):
    profile = write("mine.yaml", STRICT_PROFILE)
    report = live(pmucheck, tmp_path / "e", "frequency.outlier.cpu-clock", "--profile", profile)
    profile.unlink()
    assert pmucheck.report("check", tmp_path / "e", status=1)["results"] == report["results"]
    pmucheck("check", tmp_path / "e", "--profile", "generic", status=0)


def test_other_limits_and_flags_change_the_verdicts(pmucheck, write, guest):
    pmucheck("check", guest, status=0)
    pmucheck("check", guest, "--profile", write("mine.yaml", STRICT_PROFILE), status=1)
    pmucheck("check", guest, "--strict", status=1)
    pmucheck("check", guest, "--known-issues", write("none.yaml", "[]"), status=1)
    pmucheck("check", guest, "--require", "*.cycles", status=1)


def test_the_verdict_comes_from_the_evidence_not_from_the_saved_result(pmucheck, guest):
    def double_the_member(run):
        run["marks"][-1]["readings"][1]["value"] *= 2
    edit(guest / CASE / "trial-1.json", double_the_member)
    results = pmucheck.report("check", guest, status=1)["results"]
    assert [each["id"] for each in results if each["status"] == "fail"] == [CASE]


def test_a_trial_that_is_cut_short_is_not_judged(pmucheck, guest):
    path = guest / CASE / "trial-1.data"
    os.truncate(path, path.stat().st_size // 2)
    results = pmucheck.report("check", guest)["results"]
    assert [each["status"] for each in results if each["id"] == CASE] == ["skip"]


@pytest.mark.parametrize("file, change, cause", [
    ("evidence.json", lambda index: index.update(format=99), "has format 99"),
    ("evidence.json", lambda index: index.update(cases=["../x"]), "cannot name evidence"),
    ("evidence.json", lambda index: index.pop("profile"), "the evidence is damaged"),
    (f"{CASE}/case.json", lambda case: case.update(trials=[["/x"]]), "cannot name evidence"),
    (f"{CASE}/case.json", lambda case: case.update(trials=[]), "has no trial"),
    (f"{CASE}/trial-1.json", lambda run: run.update(events=[]), "a run has no event"),
    (f"{CASE}/trial-1.json", lambda run: run.update(marks=[]), "do not come to its end"),
    (f"{CASE}/trial-1.json", lambda run: run["marks"][0].update(readings=[]), "one reading"),
    (f"{CASE}/trial-1.json", lambda run: run["marks"][0].update(work=None), "has no 'work'"),
    (f"{CASE}/trial-1.json", lambda run: run["marks"][0].update(step="x"), "is no step"),
    (f"{CASE}/trial-1.json", lambda run: run["marks"].reverse(), "do not come to its end"),
    (f"{CASE}/case.json", lambda case: case["result"].update(check="wakeup"), "wakeup needs"),
    (f"{CASE}/trial-1.json", lambda run: run["events"][0]["attr"].update(config=5), "not those")])
def test_damaged_evidence_is_refused(pmucheck, guest, file, change, cause):
    edit(guest / file, change)
    assert cause in pmucheck("check", guest, status=2).stderr


@pytest.mark.parametrize("size", [0, 16, "longer"])
def test_a_malformed_record_of_the_kernels_fails_its_case_alone(pmucheck, guest, size):
    path = guest / CASE / "trial-1.data"
    data = bytearray(path.read_bytes())
    (at,) = struct.unpack_from(">Q", data, 40)
    while (header := struct.unpack_from(">IHH", data, at))[0] != 9:
        at += header[2]
    # A longer sample takes in the whole of the next, so all the others stay as they are.
    struct.pack_into(">H", data, at + 6, 2 * header[2] if size == "longer" else size)
    path.write_bytes(data)
    results = pmucheck.report("check", guest, status=1)["results"]
    assert [(each["id"], each["shape"]) for each in results
            if each["status"] == "fail"] == [(CASE, "malformed")]


def test_a_known_shape_does_not_hide_a_rarer_one(pmucheck, write, tmp_path):
    cases = write("case.yaml", """
        - {id: mine, events: "page-faults:u", period: 5, check: continuity,
           steps: [&some {name: page-faults, count: 200}, *some, *some]}""")
    live(pmucheck, tmp_path / "e", "--cases", cases, "mine")
    issues = write("issues.yaml", "- {check: continuity, shape: step-excess, source: a test}")

    def verdict(*references):
        def set_references(run):
            for mark, value in zip(run["marks"], references):
                mark["reference"]["value"] = value
        edit(tmp_path / "e/mine/trial-1.json", set_references)
        (result,) = pmucheck.report("check", tmp_path / "e", "--known-issues", issues)["results"]
        return result["status"], result["shape"], result["shapes"]
    assert verdict(100, 200, 300) == ("xfail", "step-excess", ["step-excess"])
    assert verdict(100, 200, 2000) == ("fail", "step-short", ["step-excess", "step-short"])


def test_the_scenario_of_a_run_is_saved_as_a_case_that_makes_it_again(pmucheck, whole_run):
    folder, report = whole_run
    (result,) = (each for each in report["results"] if each["id"] == "period.change.page-faults")
    again = pmucheck.result("--cases", folder / result["id"] / "trial-1.yaml", "replay")
    assert (again["status"], again["perf_record"]) == (result["status"], result["perf_record"])


def test_earlier_evidence_is_never_overwritten(pmucheck, guest):
    before = (guest / "evidence.json").read_bytes()
    assert "another run" in pmucheck("run", CASE, "--evidence", guest, status=2).stderr
    assert (guest / "evidence.json").read_bytes() == before


def test_a_link_in_the_folder_is_not_written_through(pmucheck, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "e").mkdir()
    (tmp_path / "e" / CASE).symlink_to(tmp_path / "elsewhere")
    pmucheck("run", CASE, "--evidence", tmp_path / "e", status=2)
    assert not list((tmp_path / "elsewhere").iterdir())


def test_a_killed_run_leaves_its_finished_cases(pmucheck, tmp_path):
    with subprocess.Popen([pmucheck.path, "run", "*-clock", "--evidence", tmp_path,
                           "--journal", "-"], stdout=subprocess.PIPE) as run:
        events = map(json.loads, run.stdout)
        first = next(each["result"] for each in events if each["event"] == "result")
        next(each for each in events if each["event"] == "case")
        run.send_signal(signal.SIGKILL)
    if first["status"] == "skip":
        pytest.skip("nothing can be sampled here")
    report = pmucheck.report("check", tmp_path, status=2)
    assert not report["complete"]
    assert report["results"][0] == first
