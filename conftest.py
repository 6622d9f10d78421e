"""Lets `pytest --target ...` work in a checkout, without installing the package."""

pytest_plugins = ["pmucheck.plugin", "pytester"]
