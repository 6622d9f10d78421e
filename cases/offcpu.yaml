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
