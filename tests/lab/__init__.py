"""Tests of the lab and the pytest driver that boot no guest."""
