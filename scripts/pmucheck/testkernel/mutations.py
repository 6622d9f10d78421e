"""Draws random one-expression mutations of the kernel's sampling code, as faults to plant."""

from __future__ import annotations

import random
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import UsageError
from .csource import (code_only, compiled_lines, functions, line_of, one_line, outside_brackets,
                      simple_statement_end)
from .faults import CORE, RING_BUFFER, Change, Fault
from .planting import place

# These headers declare the fields that core.c and ring_buffer.c assign to.
HEADERS = ("include/linux/perf_event.h", "include/uapi/linux/perf_event.h",
           "kernel/events/internal.h")
# Functions that no event of a guest goes through, or that only manage memory and PMUs.
NOT_SAMPLING = re.compile(
    r"aux|bpf|addr_filter|filters_list|itrace|guest|mediated|simd|xregs|deferred|text_poke|ksymbol"
    r"|ctx_data|task_data|migrate|__perf_pmu_(remove|install)|pmu_(un)?register|pmu_dev|pmu_detach"
    r"|sched_cb|sched_task|exclusive_event|cpumask|nohz|kernel_counter|read_local|output_stop"
    r"|_show$|_store$|free|alloc_page|^(get|put)_(pmu_)?ctx$|^idr_|^pmu_|reboot|sysfs|sysctls"
    r"|_(un)?lock|^perf_event_init(_all_cpus)?$"
)
# Code that matches is not mutated: it would give races, leaks and crashes, and not wrong samples.
NOT_MUTATED = re.compile(
    r"(\b|_)(un)?lock|guard|rcu|refcount|barrier|smp_[rw]?mb|preempt_|irq_(save|restore|[a-z]+able)"
    r"|free|alloc|\b(get|put)_|_(get|put)\((?<!output_put\()|list_|\bINIT_|init\b(?<!__init)|WARN"
    r"|BUG|assert|IS_ERR|PTR_ERR|ERR_PTR|TOMBSTONE|security_|printk|cond_resched|CLASS|\baux|_aux"
    r"|bpf|guest|GUEST|branch|br_stack|BRANCH|AUX|simd|SIMD|\""
)
INTEGER = r"(?:__)?[us](?:8|16|32|64)|int|long|unsigned|size_t"
KINDS = ("negated condition", "dropped condition", "dropped statement", "off by one",
         "swapped operator", "zeroed value")
NEGATED, NO_CONDITION, NO_STATEMENT, OFF_BY_ONE, SWAPPED, ZEROED = KINDS
BOUNDS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
SWAPS = {"+": "-", "-": "+", "<<": ">>", ">>": "<<", "|": "&", "==": "!=", "!=": "==",
         "<": ">", ">": "<", "+=": "-=", "-=": "+=", "|=": "&="}


@dataclass(frozen=True)
class Mutation:
    kind: str
    line: int
    change: Change

    def fault(self, name: str) -> Fault:
        change = self.change
        becomes = f" -> {change.code.replace('$', f'({change.words})')}" if change.code else ""
        where = f"{change.file}:{self.line} {change.function}()"
        return Fault(name, f"{where}: {self.kind}: {change.words}{becomes}", (change,))


@dataclass(frozen=True)
class Edit:
    kind: str
    start: int
    end: int
    wrong: str = ""  # empty to drop a statement
    differs: str = "1"  # a C condition that is true when the mutation changes the result


def integer_names(code: str) -> set[str]:
    """The variables and fields that are never declared as anything but an integer."""
    integers: set[str] = set()
    others: set[str] = set()
    declaration = r"(?:^|[(,])\s*((?:\w+[ \t]+)+)(\**\w[^;(){}]*?)(?=[;(){]|,\s*\w+\s+[\w*])"
    for kind, names in re.findall(declaration, code, re.MULTILINE):
        if kind.split()[0] not in ("return", "else", "goto", "case"):
            for stars, name in re.findall(r"(?:^|,)\s*(\**)(\w+)", names):
                is_integer = not stars and re.search(rf"\b({INTEGER})\s+$", kind)
                (integers if is_integer else others).add(name)
    return integers - others


def _operators(code: str, start: int, end: int) -> list[re.Match[str]]:
    """The binary operators outside brackets. The kernel's style puts spaces around them."""
    return [
        each for each in re.compile(r"(?<=\s)[-+*/%&|^<>=!?:]+(?=\s)").finditer(code, start, end)
        if sum(map(code[start:each.start()].count, "([{"))
        == sum(map(code[start:each.start()].count, ")]}"))
    ]


def _other_operator(code: str, start: int, end: int) -> Iterator[Edit]:
    operators = _operators(code, start, end)
    if len(operators) == 1:
        (operator,) = operators
        for kind, others in ((OFF_BY_ONE, BOUNDS), (SWAPPED, SWAPS)):
            if operator[0] in others:
                left, right = code[start:operator.start()], code[operator.end():end]
                wrong = one_line(left + others[operator[0]] + right)
                is_value = operator[0] not in ("+=", "-=", "|=")
                yield Edit(kind, start, end, wrong, f"({wrong}) != $" if is_value else "1")


def _in_condition(code: str, start: int, end: int) -> Iterator[Edit]:
    hint = re.compile(r"(un)?likely\(").match(code, start)
    if hint and outside_brackets(code, hint.end(), ")") == end - 1:
        start, end = hint.end(), end - 1
    yield Edit(NEGATED, start, end, "!$")
    connectives = [each for each in _operators(code, start, end) if each[0] in ("&&", "||")]
    if len({each[0] for each in connectives}) > 1:
        return
    edges = [start, *(edge for each in connectives for edge in each.span()), end]
    for left, right in zip(edges[::2], edges[1::2]):
        # A dropped operand of && becomes 1. An operand of ||, or a whole condition, becomes 0.
        is_and = connectives and connectives[0][0] == "&&"
        yield Edit(NO_CONDITION, left, right, *(("1", "!$") if is_and else ("0", "$")))
        yield from _other_operator(code, left, right)


def _in_statement(code: str, start: int, end: int, integers: Collection[str]) -> Iterator[Edit]:
    yield Edit(NO_STATEMENT, start, end)
    assignment = re.compile(r"[\w.>-]*?(\w+)(\[[^]]*\])?\s+([-+|]?)=\s+").match(code, start, end)
    if assignment and assignment[1] in integers:
        value = assignment.end()
        if code[value:end] != "0":
            yield Edit(ZEROED, value, end, "0", "$")
        if assignment[3] != "|":
            yield Edit(OFF_BY_ONE, value, end, "$ + 1")
        yield from _other_operator(code, start if assignment[3] else value, end)


def _edits(code: str, start: int, end: int, integers: Collection[str]) -> Iterator[Edit]:
    for test in re.compile(r"\bif \(").finditer(code, start, end):
        close = outside_brackets(code, test.end(), ")")
        if not NOT_MUTATED.search(code, test.end(), close):
            yield from _in_condition(code, test.end(), close)
    # This matches an assignment, an increment or a call at the start of a line.
    simple = re.compile(r"^\t+(?=(?:\+\+|--)?\w[\w.>\[\]+-]*(?:\(|;|\s+[-+|&/*]?= ))", re.MULTILINE)
    for first in simple.finditer(code, start, end):
        stop = simple_statement_end(code, first.end())
        is_jump = re.compile(r"(return|break|continue|fallthrough)\b").match(code, first.end())
        if stop and not is_jump and not NOT_MUTATED.search(code, first.end(), stop):
            yield from _in_statement(code, first.end(), stop - 1, integers)


def candidates(
    file: str, text: str, options: Collection[str], integers: Collection[str]
) -> list[Mutation]:
    code, compiled = code_only(text), compiled_lines(text, options)
    found = []
    for function in functions(code):
        if NOT_SAMPLING.search(function.name):
            continue
        for edit in _edits(code, function.start, function.end, integers):
            line, words = line_of(code, edit.start), one_line(code[edit.start:edit.end])
            # An expression with a side effect must not be evaluated a second time.
            is_pure = not re.search(r"(?<!sizeof)(?<=\w)\(|\+\+|--|[^=!<>]=[^=]", words)
            if line in compiled and "#" not in text[edit.start:edit.end]:
                change = Change(file, function.name, "replace" if edit.wrong else "drop", words,
                                edit.wrong, edit.differs if is_pure else "1",
                                (edit.start, edit.end))
                found.append(Mutation(edit.kind, line, change))
    return found


def fresh_candidates(source: Path, config: str, known: Sequence[Fault]) -> list[Mutation]:
    """Returns the mutations of lines that `config` compiles and that no known fault changes."""
    options = set(re.findall(r"^(CONFIG_\w+)=", config, re.MULTILINE))
    texts = {name: (source / name).read_text() for name in (CORE, RING_BUFFER, *HEADERS)}
    integers = integer_names(code_only("\n".join(texts.values())))
    fresh = []
    for file in (CORE, RING_BUFFER):
        code = code_only(texts[file])
        defined = functions(code)
        taken = {line_of(code, place(change, code, defined)[0])
                 for fault in known for change in fault.changes if change.file == file}
        fresh += [each for each in candidates(file, texts[file], options, integers)
                  if each.line not in taken]
    return fresh


def draw(pool: Sequence[Mutation], count: int, seed: int) -> list[Fault]:
    """Draws each kind of mutation in turn, and never two mutations of one line."""
    generator = random.Random(f"mutations {seed}")
    drawn: list[Mutation] = []
    while len(drawn) < count:
        if not pool:
            raise UsageError(f"--mutations {count}: there are only {len(drawn)} lines to mutate")
        of_kind = [each for each in pool if each.kind == KINDS[len(drawn) % len(KINDS)]] or pool
        # Only random() gives the same numbers in every release of Python.
        one = of_kind[int(generator.random() * len(of_kind))]
        drawn.append(one)
        pool = [each for each in pool
                if (each.change.file, each.line) != (one.change.file, one.line)]
    return [each.fault(f"mutation-{seed}-{number}") for number, each in enumerate(drawn, 1)]
