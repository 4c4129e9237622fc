"""Measurements beside other solvers. `run.py` is the one command."""
