# Cases that go through the perf tool. perf-forms.yaml has the whole matrix of its forms.

# The five reports that this project starts from, as their authors ran them.
- id: perf.group.agreement
  about: Under perf record, a sampling leader and a member of the same event advance together.
  for_each:
    event:
      - {name: cycles, period: [], frequency: 4000, workload: {name: brstack, ms: 300}}
      - {name: instructions, period: 4_000_000, workload: {name: brstack, ms: 200}}
      - page-faults
  events: "{$event,$event}:Su"
  period: $period
  workload: $workload
  perf: {read: ["script --ns"]}
  fit_to_machine: true
  check: group-agreement

- id: perf.period.sweep
  about: Under perf record -c, samples x period meets an independent count, down to short periods.
  for_each:
    event:
      - cycles
      - instructions
      - {name: cpu-clock, period: [1_936_000, 95_600], workload: $workload}
      - {name: page-faults, period: [100, 7, 1], workload: {name: page-faults, count: 5000}}
  events: "$event:u"
  period: [1_000_000, 50_000, 10_000]
  scope: inherit
  workload: {name: brstack, ms: 40}
  fit_to_machine: true
  check: sample-count

- id: perf.branch.empty.system-wide
  about: Under perf record -a -j any, few branch stacks are empty, the idle task left out.
  events: cycles
  branch_filter: any
  scope: system
  frequency: 1000
  workload: {name: forks, children: 4, each: {name: brstack, ms: 50}}
  check: branch-empty

- id: perf.offcpu.minimum
  about: Under perf record --off-cpu, every worker of sched-messaging is seen blocking.
  events: dummy
  period: 1
  scope: inherit
  switches: true
  workload: {name: sched-messaging, groups: 10, loops: 10}
  perf: {options: [--off-cpu]}
  check: offcpu-minimum

- id: perf.frequency.outlier
  about: Under perf record -F, no one sample outweighs all the others.
  for_each:
    event:
      - cycles
      - instructions
      - {name: cpu-clock, workload: {name: spin, ms: 150}}
      - {name: page-faults, workload: {name: page-faults, ms: 150, gap: 5}}
  events: "$event:u"
  frequency: 4000
  scope: inherit
  workload: {name: brstack, ms: 150}
  perf: {read: ["report -n --show-total-period --sort dso,sym"]}
  fit_to_machine: true
  check: period-outlier

# The plain forms. At a period of 1 each page fault is a sample, so every function's share is known.
- id: perf.record.command
  about: perf record follows a command through its threads, forks and new names.
  events: "page-faults:u"
  period: 1
  scope: inherit
  steps:
    - &stacks {name: stacks, count: 140}
    - {name: forks, children: 3, each: &few {name: stacks, count: 70}}
    - rename
    - {name: threads, threads: 2, each: *few}
    - *stacks
  perf:
    read:
      - script --show-task-events --show-mmap-events
      - report -n --show-total-period
      - report -n --sort pid,sym
      - report --stats
  check: known-work

- id: perf.record.pid
  about: perf record -p takes in the threads that a process has, and those that it starts.
  events: "page-faults:u"
  period: 1
  scope: inherit
  steps: [*stacks, {name: resident, thread: 1, each: *few}, {name: resident, each: *few}, {name: threads, threads: 2, each: *few}]
  perf: {target: pid, until: interrupt, read: ["script -F +pid --ns"]}
  check: known-work

- id: perf.record.tid
  about: perf record -t takes one thread, and ends when that exits.
  events: "page-faults:u"
  period: 1
  steps: [*stacks, {name: threads, threads: 2, each: *few}, *stacks]
  perf: {target: tid, until: exit, read: [script]}
  check: known-work

- id: perf.record.pipe
  about: A recording that goes through a pipe has every sample, and reads back.
  events: "page-faults:u"
  period: 1
  scope: inherit
  sample: callchain
  steps: [*stacks, {name: forks, children: 2, each: *few}]
  perf: {pipe: true, read: [script, "report -n --sort comm,sym"]}
  check: known-work

- id: perf.record.zstd
  about: A compressed recording has every sample, and reads back.
  events: "page-faults:u"
  period: 1
  scope: inherit
  steps: [{name: stacks, count: 2800}, drain, *stacks]
  perf: {options: [-z], read: ["script --ns"]}
  check: known-work

- id: perf.record.graph.fp
  about: Call graphs by frame pointers read back as the stacks that the workload had.
  events: "page-faults:u"
  period: 1
  scope: inherit
  sample: callchain
  steps: [*stacks, {name: stacks, count: 70, depth: 3}]
  perf:
    read:
      - script
      - report -n --sort sym
      - report -n --no-children --sort sym -g folded,0,caller,count
  check: call-chain

- id: perf.record.graph.dwarf
  about: perf unwinds stack dumps to the stacks that the workload had.
  events: "page-faults:u"
  period: 1
  scope: inherit
  sample: [callchain, regs_user, stack_user]
  steps: [*few, {name: forks, children: 1, each: {name: stacks, count: 35, depth: 3}}]
  perf: {target: pid, call_graph: "dwarf,1024", read: [script]}
  check: known-work

- id: perf.stat.command
  about: perf stat counts a command with its children, and times it.
  for_each: {form: [{name: text, perf: {}}, {name: csv, perf: {options: ["-x,"]}}, {name: json, perf: {options: [--json-output]}}]}
  events: "page-faults:u,task-clock:u"
  scope: inherit
  steps: [{name: page-faults, count: 5000}, {name: forks, children: 2, each: {name: page-faults, count: 1000}}, {name: spin, ms: 10}]
  check: known-work

- id: perf.stat.pid
  about: perf stat -p counts a running process, with the threads that it has.
  for_each:
    event:
      - {name: page-faults, steps: [$known, {name: resident, thread: 1, each: $known}, {name: threads, threads: 2, each: $known}]}
      - instructions
  events: "$event:u"
  scope: inherit
  steps: [$known, $known]
  perf: {target: pid}
  check: known-work
