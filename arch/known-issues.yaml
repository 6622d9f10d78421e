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
- &leader-alone
  case: group.throttled.*
  shape: member-runs-while-throttled
  about: Throttling stops the leader alone, and its members go on counting.
  source: fixed by commit 9734e25fbf5a
  fixed_in: "6.16"
- {<<: *leader-alone, case: group.agreement.*, occasional: true}
- case: clock.count.cpu-clock
  shape: clock-behind
  about: cpu-clock forgets the time since its last update whenever its task is scheduled out.
  source: from commit bc4394e5e79c, fixed by f1f96511b1c4
  since: "6.16"
  fixed_in: "6.18"
- case: clock.throttled.task-clock
  shape: clock-ahead
  about: Each unthrottle makes task-clock count again the time since its context was last updated.
  source: docs/findings.md, "Throttled task-clock"
- case: [refresh.rearm.tracepoint, refresh.rearm.breakpoint]
  shape: not-rearmed
  about: After the first overflow, IOC_REFRESH leaves a tracepoint or breakpoint stopped.
  source: from commit 18dbcbfabfff, fixed by fb3f6b21b04f (breakpoints, 6bea5e29daf1)
  since: "6.16.4"  # 6.16.3 is sound and 6.16.12 is not
- case: loss.after-fork.*
  shape: lost-count-drops
  about: A group read gives the lost count of the last child, which is always 0.
  source: docs/findings.md, "Lost count after a fork"
