"""Tests that boot QEMU guests."""
