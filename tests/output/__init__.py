"""Tests of what is made from a report: formats, comparisons and histories."""
