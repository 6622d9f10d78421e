"""The journal and the files must survive a console that the kernel writes to as well."""

import base64
import gzip
import json

import pytest

from pmucheck.base.errors import LabError
from pmucheck.targets.console import BOOTED, FILES_BEGIN, FILES_END, Console

RESULT = {"event": "result", "result": {"id": "a", "kernel_log": ["[    1.000000] quoted"]}}
WARNING = "[   12.345678] WARNING: CPU: 0 PID: 1 at kernel/events/core.c:1"


def fed(lines):
    console = Console()
    pairs = [console.feed(line) for line in lines]
    return console, [event for event, _ in pairs if event], [text for _, text in pairs if text]


def test_an_event_is_whole_wherever_the_kernel_interrupts_it():
    text = json.dumps(RESULT)
    for at in range(len(text) + 1):
        _, events, log = fed([text[:at] + WARNING, "[   12.345679] Call trace:", text[at:]])
        assert events == [RESULT], at
        assert log == [WARNING, "[   12.345679] Call trace:"], at


def test_a_panic_is_named_with_the_messages_of_its_case():
    console, _, log = fed([
        "[    0.100000] booting", "#1 SMP" + BOOTED, '{"check":"c","event":"case","id":"a"}',
        WARNING, "[   12.400000][    T1] Kernel panic - not syncing: Oops: Fatal exception"])
    assert console.booted and console.panic == "Oops: Fatal exception"
    assert console.kernel_lines[0] == WARNING and len(console.kernel_lines) == 2
    assert "pmucheck: case a" in log


def test_files_come_through_kernel_messages_and_stay_out_of_the_log():
    text = base64.b64encode(gzip.compress(b"3 status\n42\n")).decode()
    console, _, log = fed([FILES_BEGIN, text[:9] + WARNING, text[9:], FILES_END])
    assert console.done and console.payload() == b"3 status\n42\n"
    assert log == [FILES_BEGIN, WARNING, FILES_END]


def test_files_that_lost_a_piece_are_an_error():
    text = base64.b64encode(gzip.compress(bytes(range(256)))).decode()
    console, _, _ = fed([FILES_BEGIN, text[:40], text[48:], FILES_END])
    with pytest.raises(LabError, match="damaged"):
        console.payload()
