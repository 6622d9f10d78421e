about: x86-64 of any vendor.
extends: generic
match: {arch: x86_64}
