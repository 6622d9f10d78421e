"""A run of pmucheck on any target: its command line, its journal and the files that come back."""
