# An event's life: opened late, closed early, removed by an exec, or alive while its task ends.
- id: life
  about: Events that are opened, joined to a group or closed in mid-run have the work of their own time.
  for_each:
    how:
      - {name: joins, steps: [$known, {name: open-event, event: 1}, $known, {name: open-event, event: 2}, $known]}
      - {name: member-leaves, steps: [$known, {name: close-event, event: 1}, $known, {name: close-event, event: 2}, $known]}
      - {name: leader-leaves, steps: [$known, close-event, $known, {name: close-event, event: 1}, $known]}
      - {name: cpu-wide, scope: system, steps: [migrate, $known, {name: open-event, event: 2}, $known, close-event, $known]}
    event: [page-faults, instructions]
  events: "{$event,$event,$event}:u"
  read_format: [total_time_enabled, total_time_running, id]
  check: known-work

- id: life.forked-group
  about: A read of a group that got a member after a fork is refused, since the child's group differs.
  events: "page-faults:u"
  steps: [&work {name: loop, count: 2}, {name: try, call: read-forked, with: {pid: 0, inherit: 1, read_format: 8}, errno: ECHILD}]
  check: errno

- id: life.exec
  about: A leader that an exec has removed takes no member, and what is left of a group outlives its leader.
  for_each:
    removed:
      - {name: removes-leader, steps: [*work, {name: try, call: join-after-exec, with: {remove_on_exec: 0}, errno: ENODEV}]}
      - {name: leaves-member, steps: [*work, {name: try, call: count-after-exec, with: {remove_on_exec: 0, most: 0}, errno: none}]}
      - {name: removes-member, steps: [*work, {name: try, call: join-after-exec, with: {remove_on_exec: 0, member_removed: 1}, errno: none}]}
  events: "page-faults:u"
  attr: remove_on_exec
  needs: {disposable: true}
  check: errno

- id: life.sigtrap
  about: A SIGTRAP that is pending when its task execs or exits does not kill, hang or warn.
  for_each:
    when:
      - {name: exec, events: "syscalls:sys_enter_execve", steps: [*work, {name: try, call: exec, errno: none}]}
      - {name: secure-exec, events: "syscalls:sys_enter_execve", steps: [*work, {name: try, call: exec, with: {secure: 1}, errno: none}]}
      - {name: inherited, events: "syscalls:sys_enter_execve", steps: [*work, {name: try, call: exec, with: {inherit: 1, in_child: 1}, errno: none}]}
      # This tracepoint fires in a switch, after two tasks have swapped their inherited events.
      - name: x86-switch
        events: "tlb:tlb_flush"
        scope: inherit
        steps: [migrate, &resident {name: resident, each: {name: syscalls, count: 1}}, *resident, *resident, &alive {name: try, call: open, errno: none}]
      - {name: exit, events: "sched:sched_process_exit", steps: [*work, {name: try, call: exit, errno: none}]}
  period: 1
  signal: sigtrap
  needs: {disposable: true}
  check: errno

- id: life.refresh-limit
  about: A clock that uses up its IOC_REFRESH stops, and goes on when it is refreshed again.
  for_each: {event: [cpu-clock, task-clock]}
  events: "$event:u"
  period: $period
  signal: rearm
  workload: $workload
  needs: {disposable: true}
  fit_to_machine: true
  check: signal-count

- id: life.hotplug
  about: A counter works on a CPU that came online while it was open, also when another has been closed since.
  for_each: {event: [instructions]}
  events: "$event:u"
  steps: [open-neighbour, replug, close-neighbours, migrate, $known, migrate, $known]
  needs: {cpus: 2, disposable: true}
  check: known-work

# Its own event is no hardware one, so that the two are the PMU's first users.
- id: life.opened-offline
  about: Counters that are opened while a CPU is offline work on it when it has returned.
  events: "page-faults:u"
  steps: [*work, {name: try, call: open-offline, with: {type: 0, config: 1, least: 99}, errno: none}]
  needs: {cpus: 2, disposable: true}
  check: errno

# Its own event is no hardware one, so that the copies are all that the driver knows of.
- id: life.only-user.icelake
  about: The PMU's only event samples after one with a branch stack, or a precise one, has been closed.
  events: "page-faults:u"
  steps:
    - *work
    - {name: try, call: open, with: {<<: &cycles {type: 0, config: 0, sample_period: 1_000_000}, sample_type: 0x800, branch_sample_type: 9}, errno: none}
    - &sampled {name: try, call: count-samples, with: {<<: *cycles, sample_type: 1, least: 2}, errno: none}
    - {name: try, call: open, with: {<<: *cycles, precise_ip: 2}, errno: none}
    - *sampled
  check: errno

- id: life.unplugged
  about: A CPU goes offline under the events that sample it, and they are closed afterwards.
  for_each: {event: [cycles]}
  events: $event
  period: 1_000_000
  scope: system
  steps: [migrate, migrate, $brief, replug, {name: try, call: open, with: {last_cpu: 1}, errno: none}]
  needs: {cpus: 2, disposable: true}
  fit_to_machine: true
  check: errno

- id: life.opened-after-fork
  about: An event that a task gets after a fork counts none of the child's work.
  events: "page-faults:u"
  steps: [*work, {name: try, call: open-after-fork, with: {most: 200}, errno: none}]
  check: errno

- id: life.closed-in-fork
  about: Inherited groups are closed while their tasks fork, and while forks fail.
  events: "page-faults:u"
  steps: [*work, {name: try, call: close-while-forking, errno: none}]
  needs: {cpus: 2, disposable: true}
  check: errno

- id: life.cgroup
  about: Events at two levels of a cgroup tree each have their own tasks' work, and none leaves a pointer behind.
  for_each:
    what:
      - {name: levels, needs: {}, steps: [*work, {name: try, call: nest-cgroups, with: {most: 32}, errno: none}]}
      - {name: at-limit, events: context-switches, period: 1, steps: [*work, {name: try, call: leave-cgroup-at-limit, with: {least: 1, most: 2}, errno: none}]}
      - {name: removed, steps: [*work, {name: try, call: remove-cgroup, errno: none}]}
  events: "page-faults:u"
  needs: {disposable: true}
  check: errno

# 2^40 events take minutes, and a driver that misreads a counter adds more.
- id: life.churn
  about: No count jumps, and the kernel logs nothing, while more events than there are counters come and go.
  for_each:
    what:
      - cycles
      - {name: cycles-precise, events: "cycles:p", raw_attr: {use_clockid: 0, clockid: 0}}
      - {name: branches, branch_filter: [any, u]}
      - {name: intel-call-stack, events: "cycles:pp", branch_filter: [stack, u]}
  events: cycles
  period: 800_000
  steps: &churn
    - *work
    - {name: try, call: churn, with: {value: 1, most: 0x10000000000}, errno: none}
    - {name: try, call: churn, with: {value: 2, most: 0x10000000000}, errno: none}
  needs: {disposable: true}
  check: errno

- id: life.churn.intel-shared
  about: A register that all counters share is free again when the events that fought over it are gone.
  for_each:
    register:
      - {name: lbr, events: "cycles:u", branch_filter: [any, u]}
      - {name: icelake-offcore, events: "default_core/event=0xb7,umask=1,offcore_rsp=0x10001/u"}
      - {name: icelake-both, events: "default_core/event=0xb7,umask=1,offcore_rsp=0x10001/u", branch_filter: [any, u]}
      - {name: icelake-latency, events: "default_core/mem-loads/ppu"}
  period: 800_000
  steps: [*work, {name: try, call: churn, with: {value: 1, distinct: 1, most: 0x10000000000}, errno: none}]
  needs: {disposable: true}
  check: errno

- id: life.churn.s390
  about: So it is at an interval at which each block of samples is throttled.
  events: cycles
  period: 60_000
  steps: *churn
  needs: {disposable: true}
  check: errno

# Each has made a released driver warn or crash. Afterwards the kernel must still open an event.
- id: life.survives
  about: The kernel logs nothing, and no count or record is wrong in form, under an unusual mix of events.
  for_each:
    what:
      - {name: intel-clock-leads-branches, events: "{cpu-clock,cycles}:u", branch_filter: [any, u], raw_attr: {sample_type: 0x10087, branch_sample_type: 0}}
      - {name: intel-precise-read, events: "{cycles:ppu,instructions:Su}", period: 200_000}
      - name: intel-clock-throttles-pebs
        events: "{cpu-clock,cycles:pp}"
        period: 50_000
        raw_attr: {use_clockid: 0, clockid: 0}
        needs: {max_sample_rate: 2000, disposable: true}
      # The second event takes the other offcore register, and the third waits for one.
      - name: intel-offcore
        events: "default_core/event=0xb7,umask=1,offcore_rsp=0x10001/u,default_core/event=0xb7,umask=1,offcore_rsp=0x10002/u,default_core/event=0xb7,umask=1,offcore_rsp=0x10004/u"
        period: []
      - {name: intel-slots-read, events: "default_core/event=0,umask=4/ppu", self_monitoring: true, steps: [*work, read, *alive]}
      - name: x86-crowded-child
        events: "branches:uD,branches:uD,branches:uD,{page-faults,branches,branches,branches,branches,branches,branches}:u"
        period: []
        scope: inherit
        steps: [{name: forks, children: 2, each: *work}, *alive]
      - name: x86-chains-at-exit
        events: "cycles,uprobe"
        period: 30_000
        scope: system
        sample: callchain
        ring_pages: 1024
        steps: [migrate, {name: forks, children: 200, each: {name: calls, count: 1}}, *alive]
      # Both overflow in one interrupt, and the first one's throttle stops the second.
      - {name: throttled-pair, events: "{cycles,cycles}:u", period: 50_000, needs: {max_sample_rate: 2000, disposable: true}}
      # The driver lengthens the interval when a refresh is used up, and this one is the greatest.
      - {name: s390, events: cycles, period: 0x10000000000,
         steps: [disable, {name: refresh, overflows: 1}, {name: spin, ms: 100}, enable, *work, *alive]}
  period: 1_000_000
  steps: [{name: brstack, ms: 20}, *alive]
  needs: {disposable: true}
  check: errno
