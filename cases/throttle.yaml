- id: throttle.records
  about: Throttle records pair up, sampling resumes, and the rate limit holds.
  for_each: {event: &throttled [cycles, instructions, cpu-clock, task-clock]}
  events: "$event:u"
  period: 50_000
  workload: $workload
  needs: {max_sample_rate: 2000, throttling: true}
  fit_to_machine: true
  check: throttling

- id: throttle.records.cycles-precise
  about: So it is for a precise event, whose driver has a path of its own.
  events: "cycles:p"
  period: 48_000
  workload: {name: brstack, ms: 60}
  needs: {max_sample_rate: 2000, throttling: true}
  check: throttling

# Each neighbour has the events assigned afresh, and a precise one takes the first fixed counter.
- id: throttle.records.intel-moved
  about: A throttled event stays stopped when it is moved to another counter.
  events: "instructions:uD"
  period: 10_000
  self_monitoring: true
  steps: [migrate, &some {name: brstack, ms: 7, ticks: 2},
          &precise {name: open-neighbour, with: {pinned: 0, precise_ip: 3, sample_period: 0x40000000}}, *some, close-neighbours,
          &plain {name: open-neighbour, with: {pinned: 0, sample_period: 0}}, *some, close-neighbours,
          *precise, *some, close-neighbours, *plain, *some]
  needs: {max_sample_rate: 2000, throttling: true, disposable: true}
  check: throttling

- id: throttle.one-a-tick
  about: The rate limit holds where it allows one sample a tick.
  for_each: {event: *throttled}
  events: "$event:u"
  period: 200_000
  steps: [$workload, $workload]
  needs: {max_sample_rate: 100, throttling: true}
  fit_to_machine: true
  check: throttling

- id: throttle.slow-handler
  about: The kernel lowers its rate limit when the PMU's interrupts take more than they are allowed.
  for_each: {event: [cycles, {name: cycles-precise, events: $event}]}
  events: "$event:u"
  period: 200_000
  steps: [migrate, $workload, $workload]
  needs: {cpu_time_max_percent: 1}
  fit_to_machine: true
  check: rate-limit
