"""Puts faults into the kernel's source.

Text is only inserted, so one fault can lie inside another. No newline is inserted, so the kernel's
line numbers stay true.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..base.errors import KernelError
from .csource import (Function, code_only, functions, one_line, outside_brackets,
                      simple_statement_end)
from .faults import Change, Fault

HEADER = "kernel/pmucheck/fault.h"
MARKS = {"[[": "(?P<meant>", "]]": ")", "(...)": r"(?P<call>\()"}


@dataclass(frozen=True)
class Wrapping:
    start: int
    end: int
    opening: str
    closing: str = ""


def _pattern(words: str) -> re.Pattern[str]:
    tokens = re.findall(r"\[\[|\]\]|\(\.\.\.\)|\w+|\S", words)
    parts = [
        MARKS.get(token) or (rf"\b{token}\b" if re.match(r"\w", token) else re.escape(token))
        for token in tokens
    ]
    return re.compile(r"\s*".join(parts))


def place(change: Change, code: str, defined: Sequence[Function]) -> tuple[int, int]:
    """Returns the offsets of the change's words. Raises ValueError unless they occur once."""
    if change.span:
        return change.span
    bodies = [each for each in defined if each.name == change.function]
    if not bodies:
        raise ValueError("the file no longer defines the function")
    if change.action == "first":
        if len(bodies) > 1:
            raise ValueError("the file defines the function more than once")
        return bodies[0].start, bodies[0].start
    pattern = _pattern(change.words)
    matches = [match for body in bodies for match in pattern.finditer(code, body.start, body.end)]
    if len(matches) != 1:
        raise ValueError(f"'{change.words}' is there {len(matches)} times")
    (match,) = matches
    if "meant" in pattern.groupindex:
        return match.span("meant")
    if "call" in pattern.groupindex:
        return match.start(), outside_brackets(code, match.end(), ")") + 1
    return match.span()


def _wrapping(symbol: str, change: Change, code: str, start: int, end: int) -> Wrapping:
    if change.action == "replace":
        right = f"({one_line(code[start:end])})"
        when, wrong = (each.replace("$", right) for each in (change.when, change.code))
        return Wrapping(start, end, f"PMUCHECK_REPLACE({symbol}, {when}, {wrong}, ", ")")
    test = f"PMUCHECK_FAULT({symbol}, {change.when})"
    extra = f"if ({test}) {{ {change.code} }}"
    follows_statement = code[:start].rstrip()[-1] in ";{}"
    if change.action == "first" or (change.action == "before" and follows_statement):
        return Wrapping(start, start, f" {extra} ")
    stop = simple_statement_end(code, start)
    if not stop:
        raise ValueError(f"'{change.words}' does not begin a simple statement")
    # The braces are needed where the statement is the whole body of an if or a loop.
    opening = {"drop": f"{{ if (!{test}) ", "before": f"{{ {extra} ", "after": "{ "}[change.action]
    closing = f" {extra} }}" if change.action == "after" else " }"
    return Wrapping(start, stop, opening, closing)


def _wrapped(text: str, wrappings: Sequence[Wrapping]) -> str:
    pieces, at = [], 0
    still_open: list[Wrapping] = []
    ordered = sorted(wrappings, key=lambda each: (each.start, each.end > each.start, -each.end))
    for wrapping in [*ordered, Wrapping(len(text), len(text), "")]:
        while still_open and still_open[-1].end <= wrapping.start:
            done = still_open.pop()
            pieces += [text[at:done.end], done.closing]
            at = done.end
        if still_open and still_open[-1].end < wrapping.end:
            words = one_line(text[wrapping.start:wrapping.end])
            raise KernelError(f"two faults overlap at '{words}'; let one's words hold the other's")
        pieces += [text[at:wrapping.start], wrapping.opening]
        at = wrapping.start
        still_open.append(wrapping)
    return "".join(pieces)


def planted(file: str, text: str, faults: Sequence[Fault]) -> str:
    """The file with those of the faults' changes that belong in it."""
    code = code_only(text)
    defined = functions(code)
    # The #include goes on the first empty line outside a comment.
    gap = next(each for each in re.finditer(r"(?s)/\*.*?\*/|\n\n", text) if each[0] == "\n\n")
    header = posixpath.relpath(HEADER, posixpath.dirname(file))
    wrappings = [Wrapping(gap.start() + 1, gap.start() + 1, f'#include "{header}"')]
    for fault in faults:
        for change in (each for each in fault.changes if each.file == file):
            try:
                start, end = place(change, code, defined)
                wrappings.append(_wrapping(fault.symbol, change, code, start, end))
            except ValueError as error:
                raise KernelError(
                    f"the fault {fault.name} has lost its place in {change.function}() of {file}: "
                    f"{error}; give it a new one in fixtures/test-kernel/faults"
                ) from error
    return _wrapped(text, wrappings)


def table(faults: Sequence[Fault]) -> str:
    """The planted.h that the kernel's faults.c includes."""
    return "".join(f"PLANTED({fault.symbol})\n" for fault in faults)
