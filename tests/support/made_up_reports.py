"""Small reports for the tests of what is done with one."""

import json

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
