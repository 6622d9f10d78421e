"""Finds the release or the commit at which the verdict of a case changed."""
