- id: offcpu.minimum.sched-messaging
  about: Every worker of sched-messaging is seen blocking for its start signal.
  events: "dummy:u"
  period: 1
  scope: inherit
  switches: true
  workload: {name: sched-messaging, groups: 10, loops: 10}
  task_name: sched-messaging
  check: offcpu-minimum

- id: offcpu.minimum.sched-messaging-threads
  about: The same, with threads for workers.
  events: "dummy:u"
  period: 1
  scope: inherit
  switches: true
  workload: {name: sched-messaging, groups: 2, loops: 10, threads: 1}
  check: offcpu-minimum

- id: offcpu.switches.sleeper
  about: Switches out and in alternate, and their number meets getrusage(2).
  events: "dummy:u"
  period: 1
  switches: true
  steps: [{name: sleep, count: 50, us: 500}, {name: spin, ms: 30}]
  check: switch-count

- id: offcpu.time.sleeper
  about: A sleeper's time off the CPU meets its sleep.
  events: "dummy:u"
  period: 1
  switches: true
  workload: {name: sleep, count: 25, us: 4000}
  check: offcpu-time
