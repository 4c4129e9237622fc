"""The model panel: which model, its settings, what a verdict takes, and Run."""

from gui.panels.model.panel import ModelPanel

__all__ = ["ModelPanel"]
