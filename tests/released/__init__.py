"""Tests on the files that earlier releases saved."""
