about: Limits that hold on any machine. Every other profile extends this one.
match: {}
rules:
  # group-agreement
  - check: group-agreement
    set: {compare: samples}
    basis: upstream
    why: A PMU that interrupts at each overflow reads the whole group in that interrupt.
  - check: group-agreement
    set: {sample_slack: 10_000, sample_tolerance: 1%, total_tolerance: 1%}
    basis: provisional
    why: Counters are read one after the other, and some PMUs keep counting inside the handler.
  - check: group-agreement
    when: {kind: software}
    set: {sample_slack: 1, sample_tolerance: 0, total_tolerance: 0}
    basis: upstream
    why: The kernel adds one to each event in turn, so a sample may come before the member's one.
  - check: group-agreement
    when: {kind: clock}
    set: {sample_slack: 50_000, sample_tolerance: 0, total_tolerance: 0.5%}
    basis: measured
    why: Two clocks are read and scheduled one after the other; single deltas differ by up to 36 us.
  - check: group-agreement
    set: {stalled_share: 5%, longest_stall: 50ms}
    basis: measured
    why: A hypervisor can take the CPU away between the two reads, for as long as a time slice.
  - check: group-agreement
    set: {batch_gap: 100us, batch_sigmas: 5}
    basis: provisional
    why: The samples of a batch are written microseconds apart; five standard errors are one run in a million.

  # sample-count
  - check: sample-count
    set: {tolerance: 1%, slack: 2, skid: 1000, throttle_margin: 25%}
    basis: provisional
    why: The reference is another counter, started apart; skid is 100 to 10,000 events by PMU.
  - check: sample-count
    set: {least_period: 1}
    basis: upstream
    why: A PMU refuses a period that it cannot keep, unless its profile says otherwise.
  - check: sample-count
    when: {kind: software}
    set: {tolerance: 0, slack: 0}
    basis: upstream
    why: Events that the kernel counts one by one give exactly floor(count / period) samples.
  - check: sample-count
    when: {kind: clock}
    set: {least_period: 10_000}
    basis: upstream
    why: perf_swevent_hrtimer() never arms its timer for less than 10 us.
  - check: sample-count
    when: {kind: clock}
    set: {tolerance: 1%, slack: 2, unseen_late_timer: 3%}
    basis: measured
    why: >-
      The timer and the reference start and stop apart at each context switch. Up to 3% of a clock's
      samples go missing to late timers, with no record of it.
  - check: sample-count
    set: {longest_tick: 10ms}
    basis: upstream
    why: A throttle ends at the next tick, and the lowest HZ on offer is 100.

  # branch-empty
  - check: branch-empty
    set: {empty_share: 2%}
    basis: upstream
    why: The limit of perf's own test for any, any_call, any_ret, ind_call, call and system-wide.
  - check: branch-empty
    when: {filter: ind_jmp}
    set: {empty_share: none}
    basis: upstream
    why: Indirect jumps are rare enough for a sound stack to hold none.
  - check: branch-empty
    when: {filter: ind_call, user_only: true}
    set: {empty_share: none}
    basis: upstream
    why: Indirect calls in user mode are rare enough for a sound stack to hold none.
  - check: branch-empty
    set: {least_samples: 10}
    basis: provisional
    why: In fewer samples, the one stack that a schedule-in wipes would decide the verdict.

  # period-outlier
  - check: period-outlier
    set: {largest_share: 50%, least_samples: 50}
    basis: measured
    why: 50,000 faults keep the largest share under 4%, while a sound run of 11 samples reached 73%.

  # period-weight
  - check: period-weight
    set: {tolerance: 1%, skid: 1000}
    basis: provisional
    why: The count is read a skid after the overflow that the period describes.
  - check: period-weight
    when: {kind: software}
    set: {tolerance: 0}
    basis: upstream
    why: Events that the kernel counts one by one have no skid.
