"""Bisects over Debian's packaged kernels."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..base.architectures import Architecture
from ..base.errors import UsageError
from ..images.kernels import VERSION, cached_releases, catalogue, packaged_image, release_key
from ..targets.guest import Guest, GuestOptions
from .steps import BAD, GOOD, SKIP, Finding, Prepare, Steps


def narrow(releases: Sequence[str], verdict_of: Callable[[str], str], old: str) -> list[str]:
    """Shrinks a range whose first release has the verdict `old` and whose last has the other.

    Between the ends of what it returns are only releases that could not be judged.
    """
    left, skipped = list(releases), set()
    while untried := [release for release in left[1:-1] if release not in skipped]:
        release = untried[len(untried) // 2]
        verdict, at = verdict_of(release), left.index(release)
        if verdict == SKIP:
            skipped.add(release)
        else:
            left = left[at:] if verdict == old else left[:at + 1]
    return left


def _release(arch: Architecture, wanted: str, refresh: bool) -> str:
    if not VERSION.fullmatch(wanted):
        raise UsageError(f"'{wanted}' is not a series or a release; for commits, give --tree")
    return packaged_image(arch, wanted, refresh).parent.name


def bisect_packages(
    arch: Architecture, options: GuestOptions, steps: Steps, good: str, bad: str, refresh: bool
) -> Finding:
    def prepare(release: str) -> Prepare:
        return lambda _folder: lambda: Guest(arch, release, options)

    good, bad = (_release(arch, end, refresh) for end in (good, bad))
    if good == bad:
        raise UsageError(f"--good and --bad are both {good}; give two kernels")
    steps.verify_endpoint(good, prepare(good), GOOD)
    steps.verify_endpoint(bad, prepare(bad), BAD)

    first, last = sorted((good, bad), key=release_key)
    is_fix = first == bad
    known = {package.release for package in catalogue(arch)} | set(cached_releases(arch))
    releases = sorted(known, key=release_key)
    left = narrow(
        releases[releases.index(first):releases.index(last) + 1],
        lambda release: steps.judge(release, prepare(release)).verdict,
        BAD if is_fix else GOOD,
    )
    change = "was fixed" if is_fix else "regressed"
    text = f"{steps.case} {change} between {left[0]} and {left[-1]}"
    if left[1:-1]:
        text += f"; {', '.join(left[1:-1])} could not be judged"
    return Finding(is_fix, left[1:], text)
