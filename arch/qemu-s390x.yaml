# With no 'match' it is never chosen from the machine, so it cannot excuse hardware or a KVM guest.
about: s390x under QEMU's software emulation.
extends: s390x
