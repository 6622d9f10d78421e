"""Measures the suite on the test kernel: the faults that it catches, the lines that it runs."""
