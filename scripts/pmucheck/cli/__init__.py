"""The command line of scripts/lab, with one command in each file."""
