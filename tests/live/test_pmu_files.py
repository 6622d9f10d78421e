"""The calls of the step `try` that read and write a PMU's files in sysfs."""

import json

import pytest


def case_with(**call):
    return json.dumps([{"id": "mine", "check": "errno", "events": "page-faults:u",
                        "steps": [{"name": "loop", "count": 2}, {"name": "try", **call}]}])


@pytest.mark.parametrize("file, text, errno, status, words", [
    ("type", "1", "none", "pass", ""),
    ("type", "[0-9]", "none", "pass", ""),
    ("type", "2", "none", "fail", "the file holds '1'"),
    ("format/none", "*", "none", "fail", "gives ENOENT"),
    ("format/none", "*", "ENOENT", "pass", ""),
])
def test_a_file_is_held_against_its_text(pmucheck, write, file, text, errno, status, words):
    cases = write("mine.yaml", case_with(call="read-file", file=file, text=text, errno=errno))
    saved = cases.parent / "saved"
    live = pmucheck.report("run", "--cases", cases, "mine", "--evidence", saved)["results"][0]
    assert live["status"] == status and words in live["reason"]
    assert pmucheck.report("check", saved)["results"][0]["reason"] == live["reason"]


@pytest.mark.parametrize("call, cause", [
    ({"call": "read-file"}, "need a 'file'"),
    ({"call": "open", "file": "type"}, "no other takes one"),
    ({"call": "read-file", "file": "/etc/passwd"}, "in the PMU's folder"),
    ({"call": "read-file", "file": "../breakpoint/type"}, "in the PMU's folder"),
    ({"call": "write-file", "file": "subsystem/drivers_autoprobe"}, "in the PMU's folder"),
])
def test_a_file_outside_the_pmus_folder_is_refused(pmucheck, write, call, cause):
    cases = write("mine.yaml", case_with(**call, errno="none"))
    assert cause in pmucheck("list", "--cases", cases, status=2).stderr


def test_a_write_needs_tune_system(pmucheck, write):
    cases = write("mine.yaml", case_with(call="write-file", file="type", text="1", errno="none"))
    result = pmucheck.report("run", "--cases", cases, "mine")["results"][0]
    assert result["status"] == "skip" and "--tune-system" in result["remedy"]
