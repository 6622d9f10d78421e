"""docs/reference/abi.md names all of linux/perf_event.h, each with cases that exist or a reason."""

import json
import os
import re
from pathlib import Path

import pytest

PAGE = Path(__file__).resolve().parents[2] / "docs/reference/abi.md"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "pmucheck")
# The test kernel's header is there once the lab has built one.
HEADERS = [Path("/usr/include/linux/perf_event.h"),
           *CACHE.glob("test-kernel/source/[0-9]*/include/uapi/linux/perf_event.h")]


def rows():
    return [line.strip("| ").split(" | ") for line in PAGE.read_text().splitlines()
            if line.startswith("| ") and not line.endswith("| Cases |")]


def names_in(header):
    text = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.S)
    names = set()
    for struct in ("perf_event_attr", "perf_event_mmap_page"):
        body = re.search(rf"^struct {struct} {{(.*?)^}};", text, re.S | re.M)[1]
        names |= set(re.findall(r"\b([a-z]\w*)\s*(?::\s*\d+\s*)?[;,]", body))
    for enum in ("sample_format", "read_format", "type", "ioc_flags"):
        body = re.search(rf"^enum perf_event_{enum} {{(.*?)^}};", text, re.S | re.M)[1]
        names |= set(re.findall(r"(PERF_\w+)\s*=", body))
    names |= set(re.findall(r"#define\s+(PERF_(?:EVENT_IOC|FLAG)_\w+)", text))
    return {name for name in names if not name.endswith(("_MAX", "_res"))}


@pytest.mark.parametrize("header", HEADERS)
def test_every_name_of_the_header_has_a_row(header):
    listed = {name for row in rows() for name in re.findall(r"`(\w+)`", row[0])}
    assert len(names_in(header)) > 130
    assert names_in(header) - listed == set()


def test_every_row_has_cases_that_exist_or_a_reason(pmucheck):
    ids = [case["id"] + "." for case in json.loads(pmucheck("list", "--json", "-").stdout)["cases"]]
    for names, cover in rows():
        if cover.startswith("None: "):
            continue
        cases = re.findall(r"`([a-z0-9.-]+)`", cover)
        assert cases, names
        for case in cases:
            assert any(each.startswith(case + ".") for each in ids), case
