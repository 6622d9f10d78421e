"""Tests that sample on this machine's kernel."""
