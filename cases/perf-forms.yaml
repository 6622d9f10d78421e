# The whole matrix of perf's forms. It watches whole CPUs, makes cgroups, stops perf and loads its
# BPF programs, so it runs only under --disposable, which the lab gives in guests.

- id: perf.form.all-cpus
  <<: &faults {events: "page-faults:u", period: 1, scope: inherit, needs: &guest {intrusive: true}, check: known-work}
  about: perf record -a has the samples of tasks that were running before it, on each CPU.
  scope: system
  steps: [migrate, &stacks {name: stacks, count: 140}, migrate, {name: forks, children: 2, each: &few {name: stacks, count: 70}}, rename, *few]
  perf:
    read:
      - script -F +pid,+misc --ns
      - script --pid @pid -C @cpu
      - report -n --sort cpu,comm,sym
      - report -n --sort comm,sym --comms @name

- id: perf.form.one-cpu
  <<: *faults
  about: perf record -C has the samples of that CPU, and of no other.
  scope: system
  steps: [migrate, *stacks, migrate, *few, migrate, *few]
  perf: {target: cpu, until: interrupt, read: [script]}

- id: perf.form.one-cpu.names
  <<: *faults
  about: perf record -C knows the name that a task took while it was on another CPU.
  scope: system
  steps: [migrate, rename, *few, migrate, *stacks]
  perf: {target: cpu, until: interrupt, read: [script]}

- id: perf.form.cgroup
  <<: *faults
  about: perf record -G has the samples of tasks while they are in the cgroup or below it.
  scope: cgroup
  steps: [*stacks, {name: join-cgroup, place: outside}, *few, {name: join-cgroup, place: below}, *few]
  perf: {read: [script]}

- id: perf.form.delay
  <<: *faults
  about: perf record -D leaves out the start of a command, and still knows its name and its code.
  steps: [disable, *few, enable, *stacks]
  perf: {delay: 300, read: [script]}

- id: perf.form.delay.all-cpus
  <<: *faults
  about: perf record -a -D knows the names and the tasks that came during the delay.
  scope: system
  steps: [disable, rename, {name: resident, each: *few}, enable, *stacks, {name: resident, each: *few}]
  perf: {delay: 300, read: [script]}

- id: perf.form.term
  <<: *faults
  about: The period or the frequency of an event's own term overrides that of the command line.
  for_each:
    term:
      - {name: period, period: 3}
      - {name: freq, period: [], frequency: 4000, steps: [{name: page-faults, ms: 60, gap: 5}], check: period-outlier}
  steps: [*stacks]
  perf: {term: true, read: [script]}

- id: perf.form.bpf-filter
  <<: *faults
  about: A BPF filter keeps every sample that meets its terms.
  steps: [*stacks]
  perf: {options: [--filter, "pid > 1, ip > 0x1000"], read: [script]}

- id: perf.form.dwarf-threads
  <<: *faults
  about: perf unwinds the stack dumps of each of several threads.
  sample: [callchain, regs_user, stack_user]
  steps: [{name: threads, threads: 3, each: {name: stacks, count: 21, depth: 2}}, {name: stacks, count: 14}]
  perf: {target: pid, call_graph: "dwarf,1024", read: [script]}

- id: perf.form.later-thread
  <<: *faults
  about: perf record -t on a thread that is not its process's first knows the process's code.
  steps: [&thread {name: resident, thread: 1, each: *few}, *thread]
  perf: {target: tid, read: [script]}

- id: perf.form.remap
  <<: *faults
  about: A mapping that is laid over a part of the code leaves the rest with its symbols.
  steps: [*few, remap, *few]
  perf: {read: [script, "report -n --sort sym"]}

- id: perf.form.times
  <<: *faults
  about: perf script and perf report give times from the start, from the last sample and by quantum.
  scope: task
  steps: [*few, {name: sleep, count: 1, us: 2_300_000}, *few, {name: sleep, count: 1, us: 2_300_000}, *few]
  perf:
    target: tid
    options: [--timestamp-boundary]
    read:
      - script --ns --reltime
      - script --ns --deltatime
      - script --ns --reltime --time @reltime
      - script --ns --time @short-time
      - report -F time,overhead,sample,sym --sort time,sym

- id: perf.form.control
  <<: *faults
  about: perf record --control samples only between enable and disable.
  for_each: {target: [command, pid]}
  steps: [disable, *few, enable, *stacks, disable, *few, enable, *few]
  perf: {target: $target, read: [script]}

- id: perf.form.no-inherit
  <<: *faults
  about: perf record --no-inherit, and --per-thread, leave out the children.
  for_each: {how: [{name: plain, perf: {read: [script]}}, {name: per-thread, perf: {options: [--per-thread], read: [script]}}]}
  scope: task
  steps: [*stacks, {name: forks, children: 2, each: *few}, migrate, migrate, *few]

- id: perf.form.output
  <<: *faults
  about: Each way of writing keeps every sample while a small ring wraps around, and reads back in order.
  for_each:
    how:
      - {name: file, perf: {read: &reads ["script --ns", "report -n --sort sym"]}}
      - {name: pipe, perf: {pipe: true, read: *reads}}
      - {name: zstd, perf: {options: [-z], read: *reads}}
      - {name: zstd-pipe, perf: {pipe: true, options: [-z], read: *reads}}
      - {name: aio, perf: {options: [--aio=2], read: *reads}}
      - {name: zstd-aio, perf: {options: [-z, --aio=2], read: *reads}}
      - {name: flush, perf: {options: [--mmap-flush=8192], read: *reads}, steps: [{name: stacks, count: 490}, drain, {name: stacks, count: 21}]}
      - {name: affinity, perf: {options: [--affinity=cpu], read: *reads}}
  ring_pages: 16
  steps: [drain, migrate, &third {name: stacks, count: 490}, drain, *third, drain, migrate, *third, drain, migrate, *third, drain, *third]

- id: perf.form.threads
  <<: *faults
  about: perf record --threads writes a folder that has every sample, and reads back in order.
  for_each: {how: [{name: plain, perf: {options: [--threads], read: *reads}}, {name: zstd, perf: {options: [--threads, -z], read: *reads}}]}
  steps: [migrate, *third, migrate, {name: forks, children: 2, each: *few}, migrate, *third]

- id: perf.form.large
  <<: *faults
  about: Compression keeps records that are large, and more of them than one compressed record holds.
  sample: [callchain, regs_user, stack_user]
  ring_pages: 512
  steps: [{name: stacks, count: 42}, drain, {name: stacks, count: 21}]
  perf: {target: pid, call_graph: "dwarf,32768", options: [-z], read: [script]}

- id: perf.form.switch-output
  <<: *faults
  about: The files of --switch-output have every sample once, and each can be read alone.
  for_each:
    how:
      - {name: command, perf: {options: [--switch-output=signal], read: [script]}}
      - {name: pid, perf: {target: pid, options: [--switch-output=signal], read: [script]}}
  steps: [*stacks, drain, *few, drain, *few]

- id: perf.form.overwrite
  <<: *faults
  about: perf record --overwrite leaves the newest samples that fit its ring.
  events: "page-faults:Su"
  scope: task
  overwrite: true
  ring_pages: 2
  steps: [{name: stacks, count: 700}]
  perf: {target: tid, read: ["script --ns"]}
  check: overwrite

- id: perf.form.lost
  <<: *faults
  about: While perf is stopped its ring fills, and the file and the report count what is lost.
  scope: task
  ring_pages: 2
  drain: false
  steps: [{name: stacks, count: 1400}, drain, {name: stacks, count: 700}]
  perf: {target: tid, read: ["script --show-lost-events", "report -n --sort sym", "report --stats"]}
  check: loss-accounting

- id: perf.form.events
  <<: *faults
  about: Several events, alone or in a group, each have their own samples, periods and tables.
  for_each:
    how:
      - {name: apart, events: "page-faults:u,mem:0x70000000/8:w:u"}
      - {name: group, events: "{page-faults,minor-faults}:u"}
      - {name: leader, events: "{page-faults,minor-faults,task-clock}:Su", scope: task, check: call-chain, sample: callchain}
  period: 3
  steps: [*stacks, {name: writes, count: 90}, *few]
  perf:
    read:
      - script --ns
      - report -n --show-total-period --sort sym
      - report -n --group --sort dso,sym
      - report --stats

- id: perf.form.tracepoint
  <<: *faults
  about: A tracepoint's samples have their kernel stacks and symbols, and obey a filter.
  for_each:
    how:
      - {name: plain, steps: &calls [&some-calls {name: syscalls, count: 100}, {name: forks, children: 2, each: *some-calls}]}
      - {name: pipe, steps: *calls, perf: {pipe: true, read: ["script -F comm,tid,time,event,ip,sym,dso"]}}
      - {name: filter, steps: [{name: set-filter, filter: "common_pid > 1", passes: 1}, *some-calls]}
      - {name: filter-out, steps: [{name: set-filter, filter: "common_pid == 1", passes: 0}, *some-calls]}
  events: "syscalls:sys_enter_getppid"
  sample: callchain
  perf: {read: [script, "report -n --sort comm,sym"]}

- id: perf.form.kernel
  <<: *faults
  about: Samples in the kernel have its symbols, and their stacks go on into the task's.
  events: cpu-clock
  period: 491_000
  sample: callchain
  steps: [{name: stacks, ms: 20}, {name: zeroes, ms: 10}]
  perf: {read: ["script -F +misc", "script -G", "report -n --sort sym", "report -n --no-children --sort dso,sym"]}
  check: call-chain

- id: perf.form.fields
  <<: *faults
  about: perf script prints each field as the file has it.
  sample: [addr, regs_user, phys_addr, data_page_size, code_page_size, weight]
  steps: [*few]
  perf:
    target: pid
    options: [--sample-cpu, --clockid=monotonic]
    read:
      - script --ns -F comm,pid,tid,cpu,time,period,event,addr,ip,sym,dso,phys_addr,data_page_size,code_page_size
      - script -F tid,time,ip,uregs
      - script -F -comm,-period,-dso
      - report --header-only

- id: perf.form.select
  <<: *faults
  about: perf script and perf report select by time, task, name and symbol.
  sample: callchain
  steps: [*few, rename, {name: forks, children: 2, each: *few}, {name: rename, number: 2}, {name: stacks, count: 35, depth: 4}]
  perf:
    read:
      - script --ns --time @time
      - script --tid @child
      - script --comms @name
      - script --symbols stacks_twig -G
      - script --max-stack 3
      - report -n --no-children --sort comm,sym --time @time
      - report -n --no-children --sort pid,sym --tid @child
      - report -n --no-children --sort comm,sym --symbols stacks_leaf,stacks_twig
      - report -n --no-children --sort sym -g folded,0,callee,count

- id: perf.form.switches
  <<: *faults
  about: perf script shows every switch that the file has.
  events: "dummy:u"
  switches: true
  steps: [{name: sched-messaging, groups: 1, loops: 2}]
  perf: {read: ["script --show-switch-events --show-task-events", "report --stats"]}
  check: offcpu-minimum

- id: perf.form.defaults
  <<: *faults
  about: With no option at all, perf record samples cycles at 4,000 Hz, on each kind of core.
  events: cycles
  period: []
  frequency: 4000
  steps: [{name: brstack, ms: 60}]
  perf: {defaults: true, read: ["script --ns", "report -n"]}
  check: period-outlier

- id: perf.form.branches
  <<: *faults
  about: Branch stacks read back entry by entry, and add up in a report.
  events: "cycles:u"
  period: 1_000_003
  branch_filter: [any, u]
  steps: &branches [{name: brstack, ms: 25}]
  perf: {read: ["script -F tid,time,brstack", "script -F tid,time,brstacksym", "report -n --sort symbol_from,symbol_to"]}
  check: branch-edges

- id: perf.form.graph
  <<: *faults
  about: Each kind of call graph of a hardware event reads back as the workload's stacks.
  for_each:
    kind:
      - {name: fp, sample: callchain, perf: {read: [script, "report -n --sort sym"]}, check: call-chain}
      - {name: precise, events: "cycles:ppu", sample: [callchain, regs_intr], perf: {read: [script, "script -G -F tid,time,ip,iregs"]}, check: precision}
      - {name: dwarf, sample: [callchain, regs_user, stack_user], perf: {call_graph: "dwarf,1024", read: [script]}, check: sample-count}
      - {name: lbr, branch_filter: [stack, u], sample: callchain, perf: {call_graph: lbr, read: [script]}, check: sample-count}
  events: "cycles:u"
  period: 1_000_003
  steps: *branches

# perf stat -I prints no last interval if its command exits while it prints the one before, so the
# work ends with a rest of two intervals.
- id: perf.form.stat
  about: perf stat gives the known count, however it splits and prints it.
  for_each:
    how:
      - {name: no-inherit, scope: task, perf: {}}
      - {name: tid, scope: task, perf: {target: tid, until: interrupt}}
      - {name: until-exit, perf: {target: pid, until: exit}}
      - {name: per-thread, events: &getppid "syscalls:sys_enter_getppid", steps: [&counted {name: syscalls, count: 300}, {name: resident, thread: 1, each: {name: syscalls, count: 120}}], perf: {target: pid, options: [--per-thread]}}
      - {name: interval, perf: {options: [-I, "10", --summary]}}
      - {name: interval-csv, perf: {options: [-I, "10", "-x,"]}}
      - {name: summary-csv, perf: {options: [-I, "10", "-x,", --summary]}}
      - {name: all-cpus, scope: system, perf: {}}
      - {name: each-cpu, scope: system, perf: {options: [-A]}}
      - {name: each-cpu-json, scope: system, perf: {options: [-A, --json-output, -I, "20"]}}
      - {name: per-core, scope: system, perf: {options: [--per-core, "-x,"]}}
      - {name: per-socket, scope: system, perf: {options: [--per-socket]}}
      - {name: one-cpu, scope: system, perf: {target: cpu}}
      - {name: repeat, events: *getppid, steps: [*counted, {name: syscalls, count: 600}, {name: syscalls, count: 1500}], perf: {repeat: true}}
      - {name: repeat-group, events: "{syscalls:sys_enter_getppid,syscalls:sys_enter_getppid}", steps: [*counted, *counted, *counted, *counted, *counted], perf: {repeat: true}}
      - {name: repeat-interval, events: *getppid, steps: [{name: syscalls, count: 10, gap: 25_000}, {name: syscalls, count: 12, gap: 25_000}], perf: {repeat: true, options: [-I, "10"]}}
      - {name: pid-list, events: *getppid, steps: [*counted, {name: resident, thread: 1, each: *counted}, {name: resident, each: {name: syscalls, count: 70}}], perf: {target: pid}}
      - {name: cgroup-csv, events: *getppid, scope: cgroup, steps: [*counted], perf: {options: [-e, minor-faults, "-x,"]}}
      - {name: delay, events: *getppid, steps: [disable, *counted, enable, {name: syscalls, count: 100}], perf: {delay: 300}}
      - {name: control, events: *getppid, steps: [disable, *counted, enable, {name: syscalls, count: 100}, disable, *counted, enable, {name: syscalls, count: 40}], perf: {}}
      - {name: cgroup, events: *getppid, scope: cgroup, steps: [*counted, {name: join-cgroup, place: outside}, *counted, {name: join-cgroup, place: below}, {name: syscalls, count: 40}], perf: {}}
      - {name: cgroup-events, events: "page-faults:u,syscalls:sys_enter_getppid", scope: cgroup, steps: [*counted, {name: page-faults, count: 400}, {name: join-cgroup, place: outside}, *counted], perf: {}}
      - {name: no-scale, perf: {options: [--no-scale]}}
      - {name: group, events: "{syscalls:sys_enter_getppid,page-faults,task-clock}", perf: {}}
      - {name: record, events: "page-faults:u", perf: {read: [stat report]}}
      - {name: bpf-cgroup, events: *getppid, scope: cgroup, steps: [*counted, {name: join-cgroup, place: outside}, *counted], perf: {options: [--bpf-counters]}}
      - {name: bpf-counters, scope: system, perf: {options: [--bpf-counters]}}
  events: "syscalls:sys_enter_getppid,page-faults:u"
  scope: inherit
  steps: [migrate, *counted, {name: spin, ms: 25}, migrate, {name: forks, children: 2, each: {name: syscalls, count: 50}}, {name: page-faults, count: 400}, {name: syscalls, count: 170}, {name: sleep, count: 1, us: 45_000}]
  needs: *guest
  check: known-work

- id: perf.form.stat.defaults
  about: With no event, perf stat counts the task's clock, its page faults and its switches.
  events: "page-faults,task-clock,context-switches"
  scope: inherit
  steps: [{name: page-faults, count: 3000}, {name: sleep, count: 20, us: 200}, {name: spin, ms: 10}]
  perf: {defaults: true}
  needs: *guest
  check: known-work

- id: perf.form.stat.scaled-groups
  about: perf stat scales each member of groups that take turns on the PMU.
  events: [&two "{instructions:u,branches:u},{branches:u,instructions:u}", *two, *two, *two]
  scope: inherit
  workload: {name: loop, count: 100_000_000}
  perf: {target: pid}
  needs: *guest
  check: known-work

- id: perf.form.stat.scaled
  about: perf stat scales the counts of events that take turns on the PMU.
  events: [&four "instructions:u,branches:u,instructions:u,branches:u", *four, *four, *four]
  scope: inherit
  workload: {name: loop, count: 100_000_000}
  perf: {target: pid}
  needs: *guest
  check: known-work
