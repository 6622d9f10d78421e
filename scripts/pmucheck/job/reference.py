"""Cuts a report down to what `compare` and `run --baseline` read of it."""

from __future__ import annotations

import json

from .journal import Json

KEPT = ("schema", "version", "complete", "machine", "profile", "summary")


def _verdict(result: Json) -> Json:
    """Without figures, which differ in every run, a line changes only when its verdict does."""
    verdict = {key: result[key] for key in ("id", "check", "status")}
    verdict.update({key: result[key] for key in ("shape", "shapes") if result.get(key)})
    reason = result["reason"] if result["status"] in ("fail", "error", "skip") else ""
    if result["status"] == "xfail":
        reason = result["known_issue"]["about"]
    return {**verdict, "reason": reason, "metrics": {}, "limits": {}}


def reference_text(report: Json) -> str:
    head = "".join(f"{json.dumps(key)}: {json.dumps(report[key])},\n" for key in KEPT)
    results = ",\n".join(json.dumps(_verdict(result)) for result in report["results"])
    return f'{{\n{head}"results": [\n{results}\n]}}\n'
