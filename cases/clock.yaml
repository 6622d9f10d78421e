- id: clock.count
  about: A counting clock meets the thread's CPU time.
  for_each: {event: [cpu-clock, task-clock]}
  events: "$event:u"
  steps: [$workload, {name: sleep, count: 1, us: 1000}, $workload]
  check: clock-time

- id: clock.throttled
  about: A throttled clock never exceeds the thread's CPU time.
  for_each: {event: [cpu-clock, task-clock]}
  events: "$event:u"
  period: 50_000
  workload: {name: spin, ms: 120}
  needs: {max_sample_rate: 2000, throttling: true}
  check: clock-time
