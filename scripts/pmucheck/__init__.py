"""Runs pmucheck on other machines: the guest lab, the SSH target and the pytest plugin.

Imports go one way. The order is base, job, images, targets and testkernel; then score and bisect;
then plugin and cli.
"""
