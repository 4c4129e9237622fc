"""Numerical methods. They know arrays, not models or files."""
