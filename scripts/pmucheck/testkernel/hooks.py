"""Ties the test kernel's own files into a kernel tree, without a patch that quotes the kernel."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ..base.errors import KernelError, LabError


@dataclass(frozen=True)
class Hook:
    file: str
    function: str | None  # None for a line to add at the end
    code: str

    def applied_to(self, text: str) -> str:
        if not self.function:
            return f"{text}{self.code}\n"
        # A definition begins in the first column, and so does its opening brace.
        definition = rf"^(?:\w[^\n(;]*\W)?{self.function}\(([^;{{}}]*)\)\n(?:#endif\n)?\{{"
        hooked, count = re.subn(definition, self._inserted, text, flags=re.MULTILINE)
        if not count:
            raise KernelError(
                f"{self.file} no longer defines {self.function}(), which the test kernel hooks; "
                "give the hook its new place in fixtures/test-kernel"
            )
        return hooked

    def _inserted(self, definition: re.Match[str]) -> str:
        names = re.findall(r"(\w+)\s*(?:,|$)", definition[1])

        def parameter(number: re.Match[str]) -> str:
            if int(number[1]) > len(names) or names == ["void"]:
                raise KernelError(
                    f"{self.function}() in {self.file} no longer has a parameter {number[1]}; "
                    "adapt its hook in fixtures/test-kernel"
                )
            return str(names[int(number[1]) - 1])

        # On the brace's own line, so that the kernel's line numbers stay true.
        code = re.sub(r"\$([1-9])", parameter, self.code)
        return f"{definition[0]} {{ {code} }}"


def parse_hooks(text: str) -> list[Hook]:
    hooks = []
    for line in re.sub(r"\n +", " ", text).splitlines():
        if not line or line.startswith("#"):
            continue
        parts = re.fullmatch(r"(\S+) (?:\+=|(\w+):) (.+)", line)
        if not parts:
            raise LabError(f"'{line}' is no hook; write 'FILE FUNCTION: CODE' or 'FILE += LINE'")
        hooks.append(Hook(parts[1], parts[2], parts[3]))
    return hooks


def hooked(text: str, hooks: Iterable[Hook]) -> str:
    for hook in hooks:
        text = hook.applied_to(text)
    return text
