"""Runs pmucheck on other machines: the guest lab, the SSH target and the pytest plugin."""
