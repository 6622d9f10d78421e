"""'pmucheck history' over three nights of four guests, of which one gets a planted fault."""

import json

import pytest

CASES = ["control.reset.*", "period.sweep.page-faults", "group.agreement.page-faults"]
GUESTS = {"planted": ("s390x", "test"), "spared": ("s390x", "test"),
          "old": ("s390x", "6.1"), "arm": ("aarch64", "6.12")}


@pytest.mark.all_kernels
def test_a_fault_that_stands_is_told_from_one_that_went_away(lab, pmucheck, tmp_path):
    def run(label, night, *switches):
        arch, kernel = GUESTS[label]
        out = tmp_path / f"{label}-{night}{len(switches)}"
        lab("run", "--arch", arch, "--kernel", kernel, *switches, "--out", out, "--",
            "run", *CASES, "--label", label, status=int(bool(switches)))
        return out / "report.json"

    others, sound, broken = [], [], []
    for night in range(3):
        others += [run(label, night) for label in GUESTS if label != "planted"]
        sound.append(run("planted", night))
        broken.append(run("planted", night, "--with", "reset-ignored") if night else None)

    def findings(*nights, status):
        done = pmucheck("history", *others, *nights, "--json", "-", status=status)
        history = json.loads(done.stdout)
        assert [len(machine["runs"]) for machine in history["machines"]] == [3] * 4
        return [(machine["name"], kind, each["cases"]) for machine in history["machines"]
                for kind in history["summary"] for each in machine[kind]]

    failed = [each["id"] for each in json.loads(broken[2].read_text())["results"]
              if each["status"] == "fail"]
    assert findings(*sound, status=0) == []
    assert findings(sound[0], broken[1], sound[2], status=0) == [("planted", "flakes", failed)]
    assert findings(sound[0], *broken[1:], status=1) == [("planted", "regressions", failed)]
