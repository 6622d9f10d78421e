"""Tests that need only the program: its arguments, its manual and its installation."""
