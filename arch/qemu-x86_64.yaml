# With no 'match' it is never chosen from the machine, so it cannot excuse hardware or a KVM guest.
about: x86_64 under QEMU's software emulation.
extends: x86_64
