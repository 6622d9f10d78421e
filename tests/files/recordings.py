"""The recordings that the tests judge, and ways to read a report on one.

Other projects' recordings cannot be committed here. PMUCHECK_RECORDINGS names a folder of them,
with a manifest.json like that of fixtures/recordings.
"""

import json
import lzma
import os
from pathlib import Path

import pytest

from ..support import ROOT

FIXTURES = ROOT / "fixtures/recordings"
GROUP = FIXTURES / "s390x-6.1-group-faults.data"
PIPE = FIXTURES / "s390x-6.1-pipe.data"
THROTTLED = FIXTURES / "arm64-6.12-group-throttled.data"
SOUND = FIXTURES / "arm64-6.18-group-throttled.data"
OUTSIDE = os.environ.get("PMUCHECK_RECORDINGS")
needs_outside_recordings = pytest.mark.skipif(
    not OUTSIDE, reason="set PMUCHECK_RECORDINGS to a folder of other projects' recordings")


def _manifest(folder):
    return {folder / entry["file"]: entry
            for entry in json.loads((folder / "manifest.json").read_text())}


def listed():
    """The path and the manifest's entry of each recording, as parameters of a test."""
    own = _manifest(FIXTURES)
    names = {path.name.removesuffix(".xz") for path in own}
    outside = _manifest(Path(OUTSIDE)) if OUTSIDE else {}
    for path, entry in {**own, **outside}.items():
        if path in own or path.name not in names:
            yield pytest.param(path, entry, id=entry["file"])
    if not OUTSIDE:
        yield pytest.param(None, None, id="outside", marks=needs_outside_recordings)


def saved(tmp_path, data):
    path = tmp_path / "perf.data"
    path.write_bytes(data)
    return path


def unpacked(tmp_path, path):
    return saved(tmp_path, lzma.decompress(path.read_bytes())) if path.suffix == ".xz" else path


def results_of(report, check):
    return [result for result in report["results"] if result["check"] == check]


def statuses(report, check):
    return [result["status"] for result in results_of(report, check)]
