"""Small reports for the tests of what is done with one.

As a program it saves the manual's made-up fleet in the folder that it is given.
"""

import json
import sys
from pathlib import Path

STATUSES = ("pass", "fail", "xfail", "skip", "error")
# What each format would take for its own syntax.
HOSTILE = (
    "<script>alert(1)</script><img src=x>]]>&amp;\"' | `$(id)` **b** [l](http://e.example) @all "
    "<main></main> \\| # TODO \x1b[2J\x9b\x00\r\nok 99 forged\u2028not ok 98 forged\uffff end"
)


def result(case, status, **fields):
    shape = "usual" if status in ("fail", "xfail") else ""
    return {
        "id": case,
        "check": "sample-count",
        "status": status,
        "shape": shape,
        "reason": f"the reason of {case}",
        "metrics": {},
        "limits": {},
        **fields,
    }


def save(path, results, kernel="6.12.1", machine=None, **fields):
    """Writes a report and gives its path as text."""
    report = {
        "schema": 1,
        "machine": {"arch": "aarch64", "kernel": kernel, **(machine or {})},
        "results": results,
        "summary": {s: sum(r["status"] == s for r in results) for s in STATUSES},
        **fields,
    }
    path.write_text(json.dumps(report))
    return str(path)


def save_each_status(path, **fields):
    return save(path, [result(f"case.{status}", status) for status in STATUSES], **fields)


def save_fleet(folder):
    """Thirty nights of twelve machines. The four s390x ones get one bug with a kernel, a case
    fails once on x86-3, and arm-2 sends nothing after the 24th night."""
    reports = []
    for arch, name in (("s390x", "lpar"), ("x86_64", "x86"), ("aarch64", "arm")):
        for label in (f"{name}-{number}" for number in range(1, 5)):
            for night in range(1, 25 if label == "arm-2" else 31):
                is_new = night >= (22 if label == "lpar-4" else 20)
                bug = "fail" if is_new and arch == "s390x" else "pass"
                flake = "fail" if (label, night) == ("x86-3", 11) else "pass"
                results = [result("group.agreement.cycles", bug), result("loss.accounting", flake)]
                # Only two of the machines can judge the bug's second case.
                results += [result("group.throttled.cycles", bug)] * (label[-1] in "12")
                reports.append(save(folder / f"{label}-{night}.json", results,
                                    f"6.12.{9 if is_new else 8}", {"arch": arch}, label=label,
                                    started=f"2026-01-{night:02}T03:00:00Z"))
    return reports


def save_hostile(path, status="fail", **fields):
    """A report with HOSTILE wherever text can stand."""
    text = HOSTILE
    results = [
        result(
            case,
            its_status,
            **dict.fromkeys(("check", "reason", "shape", "remedy", "rerun", "perf_record"), text),
            metrics={text: 1, "word": text, "empty_by_pid": {text: 3}},
            least_effects={text: 1},
            limits={text: dict.fromkeys(("value", "basis", "why", "from"), text)},
            known_issue=dict.fromkeys(("state", "about", "source", "ticket", "from"), text),
            trials=[{"outcome": text, "reason": text}] * 2,
            series={"x": text, "y": text, "points": [[1, 2]]},
            kernel_log=[text],
        )
        for case, its_status in (("case.one", status), ("case.two", "skip"))
    ]
    machine = {"arch": text, "cpu_model": text + status, "sysctls": {text: text + status}}
    return save(path, results, text + status, machine, warnings=[text], started=text,
                command=[text], **fields)


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(exist_ok=True)
    save_fleet(Path(sys.argv[1]))
