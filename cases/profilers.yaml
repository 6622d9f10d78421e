# What profilers and debuggers do. Those with a BPF program are in bpf.yaml.

- id: profiler.thread-signals
  about: Each thread has an event of its own, and gets one signal for each of its samples.
  for_each:
    event:
      - {name: page-faults, period: 5, steps: [&idle {name: loop, count: 2}, disable, {name: try, call: signal-each-thread, with: {most: 0}, errno: none}]}
      - {name: task-clock, period: $period}
      - {name: instructions, period: $period}
  events: "$event:u"
  # The last overflow of a clock or a counter can meet the disabling of the event.
  steps: [*idle, disable, {name: try, call: signal-each-thread, with: {most: 1}, errno: none}]
  check: errno

- id: profiler.exact-stop
  about: A counter stops a traced thread at its period, and no further beyond it than the skid.
  for_each:
    event:
      - {name: page-faults, period: 40, steps: [*idle, disable, {name: try, call: stop-at-counts, with: {most: 0}, errno: none}]}
      - instructions
      - branches
  events: "$event:u"
  period: 500_000
  # This is twice the most skid that is reported for any PMU, as the limit most_skid is.
  steps: [*idle, disable, {name: try, call: stop-at-counts, with: {most: 20_000}, errno: none}]
  check: errno
