"""Stops where a test fails, under each test runner that is known."""
