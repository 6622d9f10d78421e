"""Finds functions, brackets and statements in C that is written in the kernel's style."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

COMMENT = r"/\*.*?\*/|//[^\n]*"
LITERAL = r"\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])*'"
DIRECTIVE = r"^[ \t]*#(?:\\\n|/\*.*?\*/|[^\n])*"


@dataclass(frozen=True)
class Function:
    name: str
    start: int  # just after its opening brace
    end: int  # at its closing brace


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def code_only(text: str) -> str:
    """Blanks out comments, directives and the insides of literals, and keeps every offset."""

    def blanked(match: re.Match[str]) -> str:
        found = match[0]
        return found[0] + _blank(found[1:-1]) + found[0] if found[0] in "\"'" else _blank(found)

    return re.sub(f"{COMMENT}|{LITERAL}|{DIRECTIVE}", blanked, text, flags=re.DOTALL | re.MULTILINE)


def functions(code: str) -> list[Function]:
    """A function's braces are in the first column. `code` comes from code_only."""
    head = r"^(?:\w[^\n(;]*\W)?(\w+)\((\w*)(?:[^;{}\n]|\n(?!\w))*\)\s*^\{"
    return [
        Function(found[2] if found[1].startswith("SYSCALL_DEFINE") else found[1],
                 found.end(), code.index("\n}", found.end()) + 1)
        for found in re.finditer(head, code, re.MULTILINE)
    ]


def outside_brackets(code: str, start: int, wanted: str) -> int:
    """The first of the `wanted` characters from `start` on that no later bracket encloses."""
    depth = 0
    for at in range(start, len(code)):
        if depth == 0 and code[at] in wanted:
            return at
        depth += (code[at] in "([{") - (code[at] in ")]}")
    return len(code)


def simple_statement_end(code: str, start: int) -> int | None:
    """Returns the offset after the semicolon, or None if no simple statement begins at `start`."""
    before = code[max(0, code.rfind(";", 0, start)):start].rstrip()
    end = outside_brackets(code, start, ";{")
    # A macro such as list_for_each_entry() differs from a call only in that a statement follows.
    call = re.compile(r"\w+\(").match(code, start)
    is_loop = call and re.match(r"\)\s*[\w+-]", code[outside_brackets(code, call.end(), ")"):end])
    is_compound = is_loop or re.compile(r"(if|else|for|while|do|switch)\b").match(code, start)
    is_whole = before.endswith((";", "{", "}", ")", ":", "else")) and code.startswith(";", end)
    return end + 1 if is_whole and not is_compound else None


def line_of(text: str, at: int) -> int:
    return text.count("\n", 0, at) + 1


def one_line(text: str) -> str:
    return " ".join(text.split())


def compiled_lines(text: str, options: Collection[str]) -> set[int]:
    """The numbers of the lines that #ifdef and `#if defined` let through with these options set."""
    taken: list[bool] = []
    lines = set()
    for number, line in enumerate(text.split("\n"), 1):
        directive = re.match(r"\s*#\s*(ifdef|ifndef|if|else|endif)\b([^/]*)", line)
        if not directive:
            lines |= {number} if all(taken) else set()
        elif directive[1] == "endif":
            taken.pop()
        elif directive[1] == "else":
            taken[-1] = not taken[-1]
        else:
            holds = any(
                all(name in options for name in re.findall(r"\b(?!defined\b)\w+", term))
                for term in directive[2].split("||")
            )
            taken.append(holds != (directive[1] == "ifndef"))
    return lines
