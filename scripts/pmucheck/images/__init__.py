"""Fetches and builds what a target runs: kernels, Debian's packages and static programs."""
