"""Test sets, metrics and significance tests."""
