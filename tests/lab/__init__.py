"""Tests of the lab and the pytest driver."""
