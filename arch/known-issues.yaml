# Faults of released kernels. Only a violation of the same shape becomes xfail.
- case: [frequency.weight.page-faults, frequency.weight.breakpoint, frequency.weight.tracepoint,
         frequency.forks.page-faults, frequency.forks.breakpoint, frequency.forks.tracepoint]
  shape: period-is-next
  about: A software event's PERIOD is the period just armed, not the one that elapsed.
  source: docs/findings.md, "PERIOD of software events"
- case: [frequency.weight.cycles*, frequency.weight.instructions, frequency.forks.cycles*,
         frequency.forks.instructions]
  shape: period-is-next
  match: {arch: [x86_64, ppc64le, ppc64]}
  about: On x86 and POWER, PERIOD is the period just armed, not the one that elapsed.
  source: fixed by commit 67e74815ee15
- case: [group.throttled.*, group.agreement.*]
  shape: member-runs-while-throttled
  about: Throttling stops the leader alone, and its members go on counting.
  source: fixed by commit 9734e25fbf5a
  fixed_in: "6.16"
