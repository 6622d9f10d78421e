"""Tests that judge saved recordings and evidence."""
