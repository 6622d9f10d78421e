- id: frequency.outlier
  about: In frequency mode no one sample outweighs all the others.
  for_each:
    event:
      - cycles
      - {name: cycles-precise, events: $event}
      - instructions
      - {name: cpu-clock, workload: {name: spin, ms: 150}}
      - {name: task-clock, workload: {name: spin, ms: 150}}
      - {name: page-faults, workload: &faults {name: page-faults, ms: 150}}
      - {name: breakpoint, workload: &writes {name: writes, ms: 150}}
      - {name: tracepoint, workload: &calls {name: syscalls, ms: 150}}
  events: "$event:u"
  frequency: 1000
  workload: {name: brstack, ms: 150}
  check: period-outlier

- id: frequency.outlier-forks
  about: Nor does one sample outweigh the others when each child starts its own ramp.
  for_each:
    event:
      - cycles
      - instructions
      - {name: page-faults, workload: &forked-faults {name: forks, children: 8, each: {name: page-faults, count: 5000, gap: 2}}}
      - {name: tracepoint, workload: &forked-calls {name: forks, children: 8, each: {name: syscalls, count: 5000, gap: 2}}}
  events: "$event:u"
  frequency: 4000
  scope: inherit
  workload: &forked-branches {name: forks, children: 8, each: {name: brstack, ms: 20}}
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
  frequency: 1000
  workload: {name: brstack, ms: 150}
  check: period-weight

- id: frequency.forks
  about: The periods add up to the count in each child too.
  for_each:
    event:
      - cycles
      - instructions
      - {name: page-faults, workload: *forked-faults}
      - {name: breakpoint, workload: {name: forks, children: 8, each: {name: writes, count: 1000}}}
      - {name: tracepoint, workload: *forked-calls}
  events: "$event:Su"
  frequency: 1000
  scope: inherit
  workload: *forked-branches
  check: period-weight
