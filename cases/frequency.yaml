- id: frequency.outlier
  about: In frequency mode no one sample outweighs all the others.
  for_each:
    event:
      - cycles
      - {name: cycles-precise, events: $event}
      - instructions
      - {name: cpu-clock, workload: {name: spin, ms: 150}}
      - {name: task-clock, workload: {name: spin, ms: 150}}
      # The gap fixes the pace, and with it the overshoot of the ramp: see docs/results/findings.md.
      - {name: page-faults, workload: &faults {name: page-faults, ms: 150, gap: 5}}
      - {name: breakpoint, workload: &writes {name: writes, ms: 150, gap: 5}}
      - {name: tracepoint, workload: &calls {name: syscalls, ms: 150, gap: 5}}
  events: "$event:u"
  frequency: 4000
  workload: {name: brstack, ms: 150}
  fit_to_machine: true
  check: period-outlier

- id: frequency.outlier-forks
  about: Nor does one sample outweigh the others when each child starts its own ramp.
  for_each:
    event:
      - cycles
      - instructions
      - {name: page-faults, workload: &forked-faults {name: forks, children: 4, each: {name: page-faults, count: 5000, gap: 5}}}
      - {name: tracepoint, workload: &forked-calls {name: forks, children: 4, each: {name: syscalls, count: 5000, gap: 5}}}
  events: "$event:u"
  frequency: 4000
  scope: inherit
  workload: &forked-branches {name: forks, children: 4, each: {name: brstack, ms: 20}}
  check: period-outlier

# Clocks turn a frequency into a fixed period, so they have no weights to get wrong.
- id: frequency.weight
  about: In frequency mode the periods add up to the event's own count.
  for_each:
    event:
      - cycles
      - instructions
      - {name: page-faults, workload: *faults}
      - {name: breakpoint, workload: *writes}
      - {name: tracepoint, workload: *calls}
  events: "$event:Su"
  frequency: 4000
  workload: {name: brstack, ms: 150}
  check: period-weight

- id: frequency.forks
  about: The periods add up to the count in each child too.
  for_each:
    event:
      - cycles
      - instructions
      - {name: page-faults, workload: *forked-faults}
      - {name: breakpoint, workload: {name: forks, children: 4, each: {name: writes, count: 1000}}}
      - {name: tracepoint, workload: *forked-calls}
  events: "$event:Su"
  frequency: 4000
  scope: inherit
  workload: *forked-branches
  check: period-weight

- id: frequency.rate
  about: Frequency mode reaches the rate that was asked for.
  for_each:
    event:
      - cycles
      - {name: cycles-precise, events: $event}
      - instructions
      - {name: cpu-clock, frequency: 1018, workload: {name: spin, ms: 120}}
      - {name: task-clock, frequency: 1018, workload: {name: spin, ms: 120}}
      - {name: page-faults, workload: {name: page-faults, ms: 200, gap: 10}}
      - {name: breakpoint, workload: {name: writes, ms: 200, gap: 10}}
      - {name: tracepoint, workload: {name: syscalls, ms: 200, gap: 10}}
  events: "$event:u"
  frequency: 1000
  workload: {name: brstack, ms: 200}
  fit_to_machine: true
  check: frequency-rate

# The naps keep the batches of s390's sampling facility under the rate limit.
- id: frequency.naps
  about: A high frequency is met while the task leaves its CPU now and then.
  for_each: {event: [cycles]}
  events: "$event:u"
  frequency: 4000
  workload: {name: spin, ms: 100, burst: 10_000}
  fit_to_machine: true
  check: frequency-rate

- id: frequency.changing-pace
  about: PERIOD is the period that has elapsed, also while the period grows.
  for_each: {event: [cycles]}
  events: "$event:Su"
  frequency: 4000
  steps: [{name: brstack, ms: 5}, {name: syscalls, ms: 40}, {name: brstack, ms: 40}]
  fit_to_machine: true
  check: period-weight

# On s390, and without a PMU, only software events reach perf_adjust_period().
- id: frequency.long-period
  about: At a long period, where rounding hides nothing, the rate is met closely.
  events: "page-faults:u"
  frequency: 400
  workload: {name: page-faults, ms: 700, gap: 10}  # the first periods overshoot by up to 300 ms
  check: frequency-rate

- id: frequency.recovery
  about: Frequency mode finds the rate again after the workload slows down and speeds up.
  for_each:
    event:
      - cycles
      - instructions
      - name: page-faults
        steps: [&fast-faults {name: page-faults, ms: 100, gap: 10}, {name: page-faults, ms: 200, gap: 40}, *fast-faults]
      - name: breakpoint
        steps: [&fast-writes {name: writes, ms: 100, gap: 10}, {name: writes, ms: 200, gap: 40}, *fast-writes]
      - name: tracepoint
        steps: [&fast-calls {name: syscalls, ms: 100, gap: 10}, {name: syscalls, ms: 200, gap: 40}, *fast-calls]
  events: "$event:u"
  frequency: 2000
  # Between system calls the pace in user mode falls up to 400-fold, and the period follows by an
  # eighth a tick. That takes 57 ticks, which must fit in the half of the step that is not judged.
  steps: [&branches {name: brstack, ms: 100}, {name: syscalls, ms: 100, ticks: 120}, *branches]
  fit_to_machine: true
  check: frequency-rate

- id: frequency.change
  about: In frequency mode, IOC_PERIOD sets the frequency.
  events: "page-faults:u"
  frequency: 1000
  steps: [{name: page-faults, ms: 200, gap: 10}, {name: set-period, period: 3000}, *fast-faults]
  fit_to_machine: true
  check: frequency-rate

- id: frequency.change.cycles
  about: So it does on a PMU, also where the driver turns a frequency into a period.
  events: "cycles:u"
  frequency: 1000
  steps: [{name: set-period, period: 3000}, {name: spin, ms: 100, burst: 10_000}]
  fit_to_machine: true
  check: frequency-rate
# While nothing is counted the period shrinks, so the first events after it are sampled in a flood.
- id: frequency.after-idle
  about: Frequency mode finds the rate again after a spell without events.
  events: "page-faults:u"
  frequency: 2000
  steps: [*fast-faults, {name: sleep, count: 1, us: 50_000}, *fast-faults]
  check: frequency-rate

- id: frequency.long
  about: Over ten seconds of frequency mode, no sample outweighs the others.
  long: true
  for_each:
    event:
      - cycles
      - instructions
      - {name: page-faults, workload: {name: page-faults, ms: 10_000}}
  events: "$event:u"
  frequency: 4000
  workload: {name: brstack, ms: 10_000}
  check: period-outlier

- id: frequency.weight.amd-ibs
  about: IBS's periods add up to its own count.
  events: "cycles:Sp"
  frequency: 1000
  workload: {name: brstack, ms: 200}
  fit_to_machine: true
  check: period-weight
