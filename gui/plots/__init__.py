"""Figures drawn from results. They hold no document state."""
