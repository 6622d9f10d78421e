"""The test kernel's hooks and switches. Nothing here builds or boots a kernel."""

import pytest

from pmucheck.base.errors import KernelError, LabError, UsageError
from pmucheck.testkernel import conditions
from pmucheck.testkernel.hooks import hooked, parse_hooks

SOURCE = """\
int ask(int what, char *answer);

static inline int
ask(int what,
    char *answer)
{
\treturn unask(what);
}

int unask(int what)
{
\treturn ask(what, 0);
}
"""


def test_a_hook_goes_into_the_definition_alone_and_moves_no_line():
    text = hooked(SOURCE, parse_hooks("# why\na.c ask: return model($2,\n    $1);"))
    assert text == SOURCE.replace("{", "{ { return model(answer, what); }", 1)


def test_a_hook_can_add_a_line():
    assert hooked("a\n", parse_hooks("Makefile += obj-y += b/")) == "a\nobj-y += b/\n"


@pytest.mark.parametrize("line, error, cause", [
    ("a.c tell: x();", KernelError, r"a.c no longer defines tell\(\)"),
    ("a.c unask: x($2);", KernelError, "no longer has a parameter 2"),
    ("a.c ask x();", LabError, "is no hook"),
])
def test_a_hook_without_a_place_fails_loudly(line, error, cause):
    with pytest.raises(error, match=cause):
        hooked(SOURCE, parse_hooks(line))


def test_switches_become_kernel_parameters_and_the_later_one_wins():
    words = ["steal=5", "steal", "member-off=-5", "rate-limit=50000"]
    assert conditions.kernel_words("s390x", words) == [
        "pmucheck.seed=0", "pmucheck.steal=10", "pmucheck.member_off=-5",
        "sysctl.kernel.perf_event_max_sample_rate=50000"]


@pytest.mark.parametrize("word, remedy", [
    ("skid", "has no 'skid'; it has interrupt-cost, "),
    ("interrupt-cost=41", "from 1 to 40"),
    ("steal=5 init=/bin/sh", "from 1 to 20"),
    ("rounded-intervals=2", "give no value"),
    ("mix", "a whole number"),
])
def test_a_bad_switch_names_the_remedy(word, remedy):
    with pytest.raises(UsageError, match=remedy):
        conditions.kernel_words("s390x", [word])


@pytest.mark.parametrize("arch", conditions.MODELLED)
def test_twenty_mixes_draw_every_condition_and_no_fault(arch):
    mixes = [conditions.mix(arch, seed) for seed in range(1, 21)]
    assert {name for mix in mixes for name in mix} == {
        each.name for each in conditions.CONDITIONS if arch in each.architectures}
    assert mixes[6] == conditions.mix(arch, 7) != mixes[7]
