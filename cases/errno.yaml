# Each try changes a copy of the case's event, which has opened, so the change is what is refused.
- id: errno.attr
  about: An attr of any size is taken if the kernel knows all that is set in it.
  events: "page-faults:u"
  steps:
    - &work {name: loop, count: 2}
    - {name: try, call: open, errno: none}
    - {name: try, call: open, with: {size: 0}, errno: none}
    - {name: try, call: open, with: {size: 64}, errno: none}
    - {name: try, call: open, with: {size: 4096}, errno: none}
    - {name: try, call: open, with: {size: 8}, errno: E2BIG}
    - {name: try, call: open, with: {size: 4096, last_byte: 1}, errno: E2BIG}
    - {name: try, call: open, with: {size: 0x20000}, errno: E2BIG}
    - {name: try, call: open, with: {reserved_1: 0x800000}, errno: EINVAL}
    - {name: try, call: open, with: {sample_type: 0x8000000000000000}, errno: EINVAL}
    - {name: try, call: open, with: {read_format: 0x8000000000000000}, errno: EINVAL}
    - {name: try, call: open, with: {open_flags: 0x40000000}, errno: EINVAL}
    - {name: try, call: open, with: {type: 0x7ffffff0}, errno: ENOENT}
    - {name: try, call: open, with: {config: 0xffff}, errno: ENOENT}
  check: errno

- id: errno.target
  about: A target must exist, and a member must fit its leader.
  events: "page-faults:u"
  steps:
    - *work
    - {name: try, call: open, with: {pid: 0x7ffffff0}, errno: ESRCH}
    - {name: try, call: open, with: {cpu: 0x7ffffff0}, errno: EINVAL}
    - {name: try, call: open, with: {pid: 0xffffffff, cpu: 0xffffffff}, errno: EINVAL}
    - {name: try, call: open, with: {open_flags: 4}, errno: EINVAL}
    - {name: try, call: open, with: {in_group: 1}, errno: none}
    - {name: try, call: open, with: {in_group: 1, pinned: 1}, errno: EINVAL}
    - {name: try, call: open, with: {in_group: 1, exclusive: 1}, errno: EINVAL}
    - {name: try, call: open, with: {in_group: 1, cpu: 0}, errno: EINVAL}
    - {name: try, call: open, with: {in_group: 1, pid: 0}, errno: EINVAL}
    - {name: try, call: open, with: {in_group: 1, clockid: 4}, errno: EINVAL}
  check: errno

- id: errno.descriptor
  about: A leader, and the owner of a ring, must be another event.
  events: "page-faults:u"
  period: 1000
  steps:
    - *work
    - {name: try, call: open, with: {group_fd: 0x7ffffff0}, errno: EBADF}
    - {name: try, call: open, with: {group_fd: 2}, errno: EBADF}
    - {name: try, call: set-output, with: {value: 2}, errno: EBADF}
    - {name: try, call: join-member, errno: EINVAL}
    - {name: try, call: own-output, errno: EINVAL}
  check: errno

- id: errno.flags
  about: The flags of perf_event_open(2) close on exec, leave the group, and share its ring; fdinfo has the attr.
  events: "page-faults:u"
  period: 1000
  steps:
    - *work
    - {name: try, call: closes-on-exec, errno: none}
    - {name: try, call: fdinfo, with: {config1: 0x11, config2: 0x22}, errno: none}
    - {name: try, call: open, with: {in_group: 1, open_flags: 1, pinned: 1, clockid: 4}, errno: none}
    - {name: try, call: open, with: {in_group: 1, open_flags: 3, clockid: 4}, errno: EINVAL}
  check: errno

# Each with a "paranoid" is made only where kernel.perf_event_paranoid is at least that.
- id: errno.privilege
  about: An ordinary user gets nothing of other users' tasks, nor what perf_event_paranoid forbids.
  events: "page-faults:u"
  period: 1000
  steps:
    - *work
    - {name: try, call: open, with: {as_nobody: 1}, errno: EACCES}
    - {name: try, call: open, with: {as_nobody: 1, pid: 0, namespaces: 1}, errno: EACCES}
    - {name: try, call: open, with: {as_nobody: 1, paranoid: 1, pid: 0xffffffff, cpu: 0}, errno: EACCES}
    - {name: try, call: open, with: {as_nobody: 1, paranoid: 2, pid: 0, exclude_kernel: 0}, errno: EACCES}
    - {name: try, call: open, with: {as_nobody: 1, paranoid: 2, pid: 0, sample_type: 0x80000}, errno: EACCES}  # PHYS_ADDR
    - {name: try, call: open, with: {as_nobody: 1, paranoid: 2, pid: 0, sample_type: 0x800, branch_sample_type: 10}, errno: EACCES}
  check: errno

- id: errno.sampling
  about: What cannot be sampled is refused.
  events: "page-faults:u"
  period: 1000
  steps:
    - *work
    - {name: try, call: open, with: {sample_period: 0x8000000000000000}, errno: EINVAL}
    - {name: try, call: open, with: {freq: 1, sample_freq: 0x100000000}, errno: EINVAL}
    - {name: try, call: open, with: {freq: 1, sample_freq: 1}, errno: none}
    # STACK_USER, REGS_USER, REGS_INTR and BRANCH_STACK
    - {name: try, call: open, with: {sample_type: 0x2000, sample_stack_user: 65528}, errno: none}
    - {name: try, call: open, with: {sample_type: 0x2000, sample_stack_user: 12}, errno: EINVAL}
    - {name: try, call: open, with: {sample_type: 0x2000, sample_stack_user: 65536}, errno: EINVAL}
    - {name: try, call: open, with: {sample_type: 0x1000}, errno: EINVAL}
    - {name: try, call: open, with: {sample_type: 0x40000}, errno: EINVAL}
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 1}, errno: EINVAL}
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 8}, errno: EOPNOTSUPP}
    # CALLCHAIN, both WEIGHTs, and READ without TID
    - {name: try, call: open, with: {sample_type: 0x20, sample_max_stack: 1}, errno: none}
    - {name: try, call: open, with: {sample_type: 0x20, sample_max_stack: 65535}, errno: EOVERFLOW}
    - {name: try, call: open, with: {sample_type: 0x1004000}, errno: EINVAL}
    - {name: try, call: open, with: {sample_type: 0x10, inherit: 1}, errno: EINVAL}
    - {name: try, call: open, with: {sigtrap: 1}, errno: EINVAL}
    - {name: try, call: open, with: {remove_on_exec: 1, enable_on_exec: 1}, errno: EINVAL}
    - {name: try, call: open, with: {inherit_thread: 1}, errno: EINVAL}
    - {name: try, call: open, with: {sigtrap: 1, remove_on_exec: 1, pid: 0xffffffff, cpu: 0}, errno: EINVAL}
    # This bit is reserved before Linux 5.4, and before 5.5 the fields below lie past the attr's end.
    - {name: try, call: open, with: {aux_output: 1}, errno: [EOPNOTSUPP, EINVAL]}
    - {name: try, call: open, with: {aux_sample_size: 64}, errno: [EINVAL, E2BIG]}
    # aux_start_paused and aux_pause, which are reserved bits before Linux 6.13
    - {name: try, call: open, with: {aux_action: 1}, errno: [EOPNOTSUPP, EINVAL, E2BIG]}
    - {name: try, call: open, with: {aux_action: 2}, errno: [EOPNOTSUPP, EINVAL, E2BIG]}
    - {name: try, call: open, with: {aux_action: 6}, errno: [EOPNOTSUPP, EINVAL, E2BIG]}
  check: errno

- id: errno.accepted
  about: No attr bit, sample field or clock that Linux 4.18 has is refused.
  events: "page-faults:u"
  period: 1000
  steps:
    - *work
    - {name: try, call: open, with: {pinned: 1}, errno: none}
    - {name: try, call: open, with: {exclusive: 1}, errno: none}
    - {name: try, call: open, with: {inherit: 1, inherit_stat: 1}, errno: none}
    - {name: try, call: open, with: {exclude_idle: 1, exclude_guest: 1}, errno: none}
    - {name: try, call: open, with: {exclude_host: 1}, errno: none}
    - {name: try, call: open, with: {mmap: 1, mmap2: 1, mmap_data: 1, comm: 1, comm_exec: 1, task: 1, context_switch: 1}, errno: none}
    - {name: try, call: open, with: {enable_on_exec: 1}, errno: none}
    - {name: try, call: open, with: {write_backward: 1}, errno: none}
    - {name: try, call: open, with: {watermark: 1, wakeup_watermark: 100}, errno: none}
    - {name: try, call: open, with: {sample_type: 0x3c7ff}, errno: none}
    - {name: try, call: open, with: {clockid: 0}, errno: none}
    - {name: try, call: open, with: {clockid: 4}, errno: none}
    - {name: try, call: open, with: {clockid: 7}, errno: none}
    - {name: try, call: open, with: {clockid: 11}, errno: none}
    # The clocks of a process and of a thread, and a coarse one
    - {name: try, call: open, with: {clockid: 2}, errno: EINVAL}
    - {name: try, call: open, with: {clockid: 3}, errno: EINVAL}
    - {name: try, call: open, with: {clockid: 6}, errno: EINVAL}
  check: errno

- id: errno.map
  about: A ring is one page and a power of two more, shared, and the same in each mapping.
  events: "page-faults:u"
  period: 1000
  steps:
    - *work
    - {name: try, call: map, with: {pages: 1}, errno: none}
    - {name: try, call: map, with: {pages: 3}, errno: none}
    - {name: try, call: map, with: {pages: 4}, errno: EINVAL}
    - {name: try, call: map, with: {pages: 3, private: 1}, errno: EINVAL}
    - {name: try, call: map, with: {pages: 3, inherit: 1}, errno: EINVAL}
    - {name: try, call: map, with: {pages: 2, offset: 3}, errno: EINVAL}
    - {name: try, call: map, with: {pages: 2, offset: 3, mapped_pages: 3}, errno: EINVAL}
    - {name: try, call: map, with: {pages: 3, mapped_pages: 3}, errno: none}
    - {name: try, call: map, with: {pages: 5, mapped_pages: 3}, errno: EINVAL}
  check: errno

- id: errno.remap
  about: A ring outlives mremap(2) and ends with its last mapping, after which one of another size can be had.
  events: "page-faults:u"
  period: 1000
  steps:
    - *work
    - {name: try, call: map, with: {pages: 3, mapped_pages: 3, moved: 1}, errno: none}
    - {name: try, call: map, with: {pages: 5, mapped_pages: 3, moved: 1}, errno: EINVAL}
    - {name: try, call: map, with: {pages: 5, mapped_pages: 3, unmapped: 1}, errno: none}
    - {name: try, call: map, with: {pages: 5, mapped_pages: 3, moved: 1, unmapped: 1}, errno: none}
    - {name: try, call: pause-output, with: {value: 1, mapped_pages: 2, moved: 1}, errno: none}
    - {name: try, call: pause-output, with: {value: 1, mapped_pages: 2, unmapped: 1}, errno: EINVAL}
  check: errno

- id: errno.ioctl
  about: An ioctl or a read that does not suit the event is refused.
  events: "page-faults:u"
  period: 1000
  steps:
    - *work
    - {name: try, call: refresh, with: {value: 1}, errno: none}
    - {name: try, call: refresh, with: {value: 1, sample_period: 0}, errno: EINVAL}
    - {name: try, call: refresh, with: {value: 1, inherit: 1}, errno: EINVAL}
    - {name: try, call: period, with: {value: 1}, errno: none}
    - {name: try, call: period, with: {value: 1, pid: 0, disabled: 0}, errno: none}  # while it counts
    - {name: try, call: period, with: {value: 0}, errno: EINVAL}
    - {name: try, call: period, with: {value: 0x8000000000000000}, errno: EINVAL}
    - {name: try, call: period, with: {value: 1, sample_period: 0}, errno: EINVAL}
    - {name: try, call: period, with: {value: 0x100000000, freq: 1, sample_freq: 1}, errno: EINVAL}
    - {name: try, call: pause-output, with: {value: 1}, errno: EINVAL}
    - {name: try, call: pause-output, with: {value: 1, mapped_pages: 1}, errno: EINVAL}
    - {name: try, call: pause-output, with: {value: 1, mapped_pages: 2}, errno: none}
    - {name: try, call: set-filter, errno: EINVAL}
    - {name: try, call: set-bpf, errno: [EINVAL, EOPNOTSUPP]}
    - {name: try, call: modify-attributes, errno: EOPNOTSUPP}
    - {name: try, call: unknown-ioctl, errno: ENOTTY}
    - {name: try, call: read, with: {value: 8}, errno: ENOSPC}
    - {name: try, call: read, with: {value: 7, read_format: 0}, errno: ENOSPC}
    - {name: try, call: read, with: {value: 8, read_format: 0}, errno: none}
  check: errno

- id: errno.output
  about: Two events share a ring only if they have one target, one clock and one direction.
  events: "page-faults:u"
  period: 1000
  ring_pages: 1
  steps:
    - *work
    - {name: try, call: set-output, errno: none}
    - {name: try, call: set-output, with: {value: 0x7ffffff0}, errno: EBADF}
    - {name: try, call: set-output, with: {cpu: 0}, errno: EINVAL}
    - {name: try, call: set-output, with: {pid: 0}, errno: EINVAL}
    - {name: try, call: set-output, with: {clockid: 4}, errno: EINVAL}
    - {name: try, call: set-output, with: {write_backward: 1}, errno: EINVAL}
    - {name: try, call: set-output, with: {mapped_pages: 2}, errno: EINVAL}
  check: errno

- id: errno.breakpoint
  about: A breakpoint needs a kind of access, a length that the CPU has, and with :u a user address.
  events: "mem:0x70000000/8:w:u"
  steps:
    - *work
    - {name: try, call: open, with: {bp_type: 0}, errno: [EINVAL, EOPNOTSUPP]}  # the second, if no slot is for instructions
    - {name: try, call: open, with: {bp_type: 7}, errno: EINVAL}
    - {name: try, call: open, with: {bp_len: 0}, errno: [EINVAL, ENOSPC]}
    - {name: try, call: open, with: {bp_addr: 0xffffffff81000000}, errno: [EINVAL, ENOSPC]}
  check: errno

- id: errno.x86.breakpoint-slots
  about: A task has four breakpoints at most, and one that is closed gives its slot back.
  events: "mem:0x70000000/8:w:u"
  steps:
    - *work
    - &another {name: open-neighbour, with: {sample_period: 0}}
    - *another
    - {name: try, call: open, errno: none}
    - *another
    - {name: try, call: open, errno: ENOSPC}
    - close-neighbours
    - {name: try, call: open, errno: none}
  check: errno

- id: errno.tracepoint
  about: A filter must parse.
  events: "syscalls:sys_enter_getppid:u"
  steps:
    - *work
    - {name: try, call: set-filter, errno: EINVAL}
    - {name: try, call: open, with: {config: 0x7ffffff0}, errno: [EINVAL, ENOENT]}
  check: errno

- id: errno.group
  about: A group that could never be on the PMU at once is refused.
  for_each: {event: [cycles, instructions]}
  events: "$event:u"
  steps:
    - *work
    - {name: try, call: add-members, with: {value: 1}, errno: none}
    - {name: try, call: add-members, with: {value: 64}, errno: [EINVAL, ENOSPC]}
  check: errno

- id: errno.hotplug
  about: A CPU that has gone offline and returned takes new events.
  events: "page-faults:u"
  scope: system
  steps: [*work, replug, {name: try, call: open, with: {last_cpu: 1}, errno: none}]
  needs: {cpus: 2}
  check: errno

# Each has a case of its own, so that a kernel from before its fix has one known issue.
- id: errno.$what
  about: A call that a released kernel has got wrong ends as it must.
  for_each:
    what:
      - {name: split-ring, needs: {disposable: true}, steps: [*work, {name: try, call: split-ring, errno: EINVAL}]}
      - {name: output-at-open, steps: [*work, {name: try, call: open, with: {in_group: 1, open_flags: 3}, errno: none}]}
      - {name: pmu-files, steps: [*work, {name: try, call: pmu-files, errno: none}]}
      - {name: large-group, period: [], raw_attr: {read_format: 0x1c},  # GROUP, ID and LOST
         steps: [*work, {name: try, call: add-members, with: {value: 700}, errno: E2BIG}]}
      - {name: text-poke, attr: text_poke, steps: [*work, {name: try, call: open, with: {as_nobody: 1, paranoid: 2, pid: 0}, errno: EACCES}]}
      - {name: kernel-chain, steps: [*work, {name: try, call: open, with: {as_nobody: 1, paranoid: 2, pid: 0, sample_type: 0x20}, errno: EACCES}]}
      - {name: uprobe-privilege, events: uprobe, steps: [*work, {name: try, call: open, with: {as_nobody: 1, perfmon: 1, pid: 0}, errno: EACCES}]}
      - {name: trap-data, events: "mem:0x70000000/8:w:u", signal: sigtrap, steps: [*work, {name: try, call: trap-data, errno: none}]}
  events: "page-faults:u"
  period: 1000
  check: errno
