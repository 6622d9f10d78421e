# BPF programs on perf events. The check bpf-program is asked beside each case's own.

- id: bpf.overflow
  about: A program runs at each overflow, and decides whether it gives a sample.
  for_each:
    event:
      - {name: page-faults, period: 3, check: known-work}
      - {name: breakpoint, period: 2, check: known-work}
      - {name: cpu-clock, period: $shorter, check: known-work, steps: [&attach {name: attach-bpf, keeps: $keeps}, $brief]}
      - {name: cycles, period: $shorter, check: sample-count, steps: [*attach, $brief], fit_to_machine: true}
    keeps: [all, half, none]
  events: "$event:u"
  steps: [*attach, $known]

- id: bpf.overflow.precise
  about: A program sees each overflow of a precise event, too.
  events: "cycles:pu"
  period: 1_000_000
  sample: callchain
  steps: [{name: attach-bpf, keeps: half}, {name: brstack, ms: 30}]
  fit_to_machine: true
  check: sample-count

- id: bpf.signal
  about: An overflow that a program drops sends no signal, and one that it keeps does.
  for_each:
    signal: [overflow, sigtrap]
    event: [page-faults, breakpoint]
  events: "$event:u"
  period: 2
  signal: $signal
  steps: [{name: attach-bpf, keeps: half}, $known]
  check: known-work

- id: bpf.traced
  about: A program on a tracepoint or a probe runs at each hit, and decides whether it is an event.
  for_each:
    keeps: [all, none]
    event: [tracepoint, kprobe, kretprobe, uprobe, uretprobe]
  events: $event
  period: 1
  steps: [{name: attach-bpf, keeps: $keeps}, $known]
  check: known-work

- id: bpf.mid-run.ioctl
  about: A program that is attached to a running event sees the overflows from then on.
  for_each: {event: [page-faults, {name: tracepoint, events: $event}]}
  events: "$event:u"
  period: 1
  steps: [$known, {name: attach-bpf, keeps: none}, $known, disable, $known, enable, $known]
  check: known-work

- id: bpf.mid-run.link
  about: Closing a link takes its program off a running event, which can then take another.
  for_each: {event: [page-faults, {name: tracepoint, events: $event}, uprobe]}
  events: "$event:u"
  period: 1
  steps:
    - $known
    - {name: attach-bpf, keeps: none, by: link}
    - $known
    - detach-bpf
    - $known
    - {name: attach-bpf, by: link}
    - $known
  check: known-work

- id: bpf.mid-run.disabled
  about: A program can be attached and taken off while its event is disabled.
  for_each: {event: [page-faults, {name: tracepoint, events: $event}]}
  events: "$event:u"
  period: 1
  steps: [disable, &none {name: attach-bpf, keeps: none, by: link}, enable, $known, disable, detach-bpf, enable, $known, *none, $known]
  check: known-work

- id: bpf.mid-run.link.cycles
  about: The same, on a hardware counter.
  events: "cycles:u"
  period: 250_000
  steps: [&branches {name: brstack, ms: 12}, {name: attach-bpf, keeps: half, by: link}, *branches, detach-bpf, *branches]
  fit_to_machine: true
  check: sample-count

- id: bpf.inherit
  about: Children, their threads and their events' copies run the program of their parent's event.
  for_each:
    tasks: [{name: forks, steps: [&half {name: attach-bpf, keeps: half, by: $by}, {name: forks, children: 3, each: &faults {name: page-faults, count: 200}}]},
            {name: threads, steps: [*half, {name: threads, threads: 3, each: *faults}]}]
    by: [ioctl, link]
  events: "page-faults:u"
  period: 1
  scope: inherit
  check: known-work

- id: bpf.profiler.every-cpu
  about: A frequency on every CPU, with a program that takes each sample itself, as BPF profilers do.
  events: cpu-clock
  period: 1_003_009  # 997 Hz, which is how the kernel takes a clock's frequency
  scope: system
  steps: [{name: attach-bpf, keeps: none}, migrate, &spin {name: spin, ms: 60}, migrate, *spin]
  check: known-work

- id: bpf.profiler.frequency
  about: Under a program on every CPU, frequency mode reaches its rate.
  for_each: {event: [cycles, {name: cpu-clock, steps: [attach-bpf, {name: spin, ms: 120}]}]}
  events: $event
  frequency: 997
  scope: system
  steps: [attach-bpf, {name: brstack, ms: 250}]
  fit_to_machine: true
  check: frequency-rate

- id: bpf.context
  about: A program gets the period, the address, the registers, the count and the cookie of its overflow.
  for_each:
    event:
      - {name: page-faults, period: 3, sample: addr}
      - {name: breakpoint, period: 2, sample: addr}
      - {name: cpu-clock, period: $shorter}
      - {name: cycles, period: $shorter}
      - {name: tracepoint, period: 1, events: $event}
      - {name: uprobe, period: 1}
  events: "$event:u"
  steps:
    - &idle {name: loop, count: 2}
    - disable
    - {name: try, call: bpf-context, errno: none}
    - {name: try, call: bpf-context, with: {by_link: 1}, errno: none}
  check: errno

- id: bpf.context.narrow
  about: A program can load the low bytes of its context's period and address.
  events: "page-faults:u"
  period: 259
  sample: addr
  steps:
    - *idle
    - disable
    - {name: try, call: bpf-narrow-load, with: {bytes: 1}, errno: none}
    - {name: try, call: bpf-narrow-load, with: {bytes: 2}, errno: none}
    - {name: try, call: bpf-narrow-load, with: {bytes: 4}, errno: none}
  check: errno

- id: bpf.refresh
  about: The overflows that a program drops use up nothing of what IOC_REFRESH has given.
  events: "page-faults:u"
  period: 3
  steps: [*idle, disable, {name: try, call: bpf-refresh, with: {value: 6}, errno: none}]
  check: errno

- id: bpf.context.frequency
  about: In frequency mode a program gets the period that its sample has.
  events: "cycles:u"
  period: 250_000
  steps:
    - *idle
    - disable
    - {name: try, call: bpf-context, with: {freq: 1, sample_freq: 20_000, sample_type: 0x10187}, errno: none}
  check: errno

# The low byte of helper_flags is the number of frames to skip; 0x400 is BPF_F_REUSE_STACKID.
- id: bpf.stack.walked
  about: On an event without CALLCHAIN, bpf_get_stack() gives the frames that the call chain has there.
  for_each: &sampled
    event: [{name: page-faults, period: 1}, {name: cpu-clock, period: $shorter}, {name: cycles, period: 250_007}]
  events: $event
  steps:
    - *idle
    - disable
    - {name: try, call: bpf-stack, with: {frames: 3}, errno: none}
    - {name: try, call: bpf-stack, with: {kernel_stack: 1}, errno: none}
  check: errno

- id: bpf.stack.skipped
  about: The frames that bpf_get_stack() skips take no room in its buffer.
  for_each: *sampled
  events: $event
  steps: [*idle, disable, {name: try, call: bpf-stack, with: {frames: 2, helper_flags: 1}, errno: none}]
  check: errno

- id: bpf.stack.copied
  about: On an event with CALLCHAIN, bpf_get_stack() gives the frames of that sample, and zeros after them.
  for_each:
    event: [{name: page-faults, period: 1}, cpu-clock, cycles, cycles-precise]
  events: $event
  period: 245_500
  sample: callchain
  steps:
    - *idle
    - disable
    - {name: try, call: bpf-stack, with: {markers: 1}, errno: none}
    - {name: try, call: bpf-stack, with: {markers: 1, helper_flags: 2}, errno: none}
    - {name: try, call: bpf-stack, with: {markers: 1, kernel_stack: 1}, errno: none}
  check: errno

- id: bpf.stack.short-buffer
  about: With less room than the chain takes, bpf_get_stack() gives its innermost frames and leaves the sample whole.
  events: page-faults
  period: 1
  sample: callchain
  steps: [*idle, disable, {name: try, call: bpf-stack, with: {markers: 1, frames: 2}, errno: none}]
  check: errno

- id: bpf.stack.markers
  about: The frames of bpf_get_stack() are addresses, and never a marker of context.
  events: page-faults
  period: 1
  sample: callchain
  steps: [*idle, disable, {name: try, call: bpf-stack, errno: none}]
  check: errno

- id: bpf.stack.traced
  about: On a tracepoint or a probe, bpf_get_stack() gives the frames of the sample's call chain.
  for_each:
    event:
      - tracepoint
      - uprobe
      - {name: kprobe, steps: [*idle, disable, &user {name: try, call: bpf-stack, errno: none}, {name: try, call: bpf-stack, with: {kernel_stack: 1}, errno: none}]}
  events: $event
  period: 1
  sample: callchain
  steps: [*idle, disable, *user, {name: try, call: bpf-stack, with: {frames: 2}, errno: none}]
  check: errno

- id: bpf.stack.ids
  about: bpf_get_stackid() gives each stack an id of its own, under which the map has its frames.
  for_each:
    event:
      - {name: page-faults, period: 1}
      - {name: page-faults-chain, events: page-faults, period: 1, sample: callchain}
      - cpu-clock
      - cycles
      - {name: cycles-precise, sample: callchain}
      - {name: tracepoint, period: 1}
      - {name: kprobe, period: 1}
  events: $event
  period: 245_500
  steps:
    - *idle
    - disable
    - {name: try, call: bpf-stack-id, errno: none}
    - {name: try, call: bpf-stack-id, with: {helper_flags: 1}, errno: none}
    - {name: try, call: bpf-stack-id, with: {others: 1}, errno: none}
    - {name: try, call: bpf-stack-id, with: {others: 2, helper_flags: 0x400}, errno: none}
  check: errno

- id: bpf.stack.kernel-ids
  about: The same for the kernel's stacks, of which a sample in user mode has none.
  for_each: {event: [cpu-clock, {name: cpu-clock-chain, events: cpu-clock, sample: callchain}, {name: kprobe, period: 1}]}
  events: $event
  period: 24_550
  steps: [*idle, disable, {name: try, call: bpf-stack-id, with: {kernel_stack: 1}, errno: none}]
  check: errno

- id: bpf.stack.short-ids
  about: A map whose elements are shorter than a stack has the innermost frames of each.
  for_each: {event: [page-faults, {name: page-faults-chain, events: page-faults, sample: callchain}]}
  events: $event
  period: 1
  steps: [*idle, disable, {name: try, call: bpf-stack-id, with: {frames: 2}, errno: none}]
  needs: {disposable: true}  # Some kernels write the whole chain into the element.
  check: errno

- id: bpf.stack.build-ids
  about: A user stack by build id has the program's own, and each frame's offset in its file.
  events: "page-faults:u"
  period: 1
  steps: [*idle, disable, {name: try, call: bpf-build-ids, errno: none}]
  check: errno

- id: bpf.branches.x86
  about: bpf_read_branch_records() gives the sample's branch stack, as far as there is room.
  events: "cycles:u"
  period: 250_000
  branch_filter: [any, u]
  steps:
    - *idle
    - disable
    - {name: try, call: bpf-branches, errno: none}
    - {name: try, call: bpf-branches, with: {frames: 3}, errno: none}
  check: errno

- id: bpf.output
  about: Each bpf_perf_event_output() gives one whole record on its CPU, or ENOSPC and a loss.
  for_each:
    event:
      - {name: page-faults, period: 1}
      - {name: tracepoint, period: 1, events: $event}
      - {name: cycles, period: $shorter}
  events: "$event:u"
  steps:
    - *idle
    - disable
    - {name: try, call: bpf-output, with: {bytes: 100}, errno: none}
    - {name: try, call: bpf-output, with: {bytes: 301}, errno: none}
  check: errno

- id: bpf.read
  about: A program reads the count and the times of a counter as read(2) does.
  for_each:
    scope: [task, system]
    event: [page-faults, task-clock, instructions]
  events: "$event:u"
  scope: $scope
  steps: [*idle, disable, {name: try, call: bpf-read-counter, errno: none}]
  check: errno

- id: bpf.read.absent
  about: A program reads a running time that leaves out the task's stay on another CPU.
  events: "page-faults:u"
  steps: [*idle, disable, {name: try, call: bpf-read-absent, errno: none}]
  check: errno

# `second` asks for bpf_perf_event_output() in place of a read, and `value` is the helper's index.
# The config 10 is bpf-output, and the sample_type 0x400 is RAW.
- id: bpf.array
  about: The helpers refuse an element that is missing, of another kind, or of another task or CPU.
  events: "page-faults:u"
  steps:
    - *idle
    - {name: try, call: bpf-misuse-array, errno: none}
    - {name: try, call: bpf-misuse-array, with: {value: 1}, errno: ENOENT}
    - {name: try, call: bpf-misuse-array, with: {value: 2}, errno: E2BIG}
    - {name: try, call: bpf-misuse-array, with: {value: 0x1_0000_0000}, errno: EINVAL}
    - {name: try, call: bpf-misuse-array, with: {in_child: 1}, errno: EINVAL}
    - {name: try, call: bpf-misuse-array, with: {distinct: 1}, errno: EINVAL}
    - {name: try, call: bpf-misuse-array, with: {inherit: 1}, errno: EOPNOTSUPP}
    - {name: try, call: bpf-misuse-array, with: {second: 1}, errno: EINVAL}
    - {name: try, call: bpf-misuse-array, with: &output {second: 1, config: 10, sample_type: 0x400}, errno: none}
    - {name: try, call: bpf-misuse-array, with: {<<: *output, value: 1}, errno: ENOENT}
    - {name: try, call: bpf-misuse-array, with: {<<: *output, value: 2}, errno: E2BIG}
    - {name: try, call: bpf-misuse-array, with: {<<: *output, distinct: 1}, errno: EOPNOTSUPP}
    - {name: try, call: bpf-empty-array, with: {member_removed: 1}, errno: ENOENT}
    - {name: try, call: bpf-empty-array, errno: ENOENT}
    - {name: try, call: bpf-empty-array, with: {helper_flags: 0x800}, errno: none}  # BPF_F_PRESERVE_ELEMS
  check: errno

# The types of program are 2 for a kprobe, 5 for a tracepoint and 7 for a perf event.
- id: bpf.attach
  about: An event takes one program, of its own type.
  for_each:
    event:
      - {name: page-faults, steps: [*idle, &first {name: try, call: bpf-attach, errno: none}, &twice {name: try, call: bpf-attach, with: {second: 1}, errno: EEXIST}, &twice-by-link {name: try, call: bpf-attach, with: {second: 1, by_link: 1}, errno: EEXIST}, &of-tracepoint {name: try, call: bpf-attach, with: {program_type: 5}, errno: EINVAL}]}
      - {name: tracepoint, steps: [*idle, *first, *twice, *twice-by-link, &of-event {name: try, call: bpf-attach, with: {program_type: 7}, errno: EINVAL}, {name: try, call: bpf-attach, with: {program_type: 2}, errno: EINVAL}]}
      - {name: kprobe, steps: [*idle, *first, *twice, *of-event, *of-tracepoint]}
  events: $event
  period: 1
  check: errno

- id: bpf.attach.precise
  about: A program that asks for a stack is refused on a precise event without a whole call chain.
  events: "cycles:p"
  period: 1_000_000
  steps:
    - *idle
    - disable
    - *first
    - {name: try, call: bpf-attach, with: {frames: 1}, errno: EPROTO}
    - {name: try, call: bpf-attach, with: {frames: 1, sample_type: 0x21}, errno: none}
    - {name: try, call: bpf-attach, with: {frames: 1, sample_type: 0x21, exclude_callchain_user: 1}, errno: EPROTO}
  check: errno

- id: bpf.shared-tracepoint
  about: The programs of several events on one tracepoint each run, and each ends with its event.
  events: "syscalls:sys_enter_getppid"
  steps: [*idle, {name: try, call: bpf-share, errno: none}]
  check: errno

- id: bpf.link
  about: A link names its program, keeps its event open, and ends the program when it is closed.
  for_each: {event: [page-faults, tracepoint]}
  events: $event
  period: 1
  steps: [*idle, disable, {name: try, call: bpf-link-life, errno: none}]
  check: errno

- id: bpf.announced
  about: Loading and unloading a program each write a BPF_EVENT record.
  events: "dummy:u"
  period: 1
  steps: [*idle, {name: try, call: bpf-announce, with: {bpf_event: 1}, errno: none}]
  check: errno
