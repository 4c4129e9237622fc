"""The Evaluate tab."""

from gui.panels.evaluate.panel import EvaluatePanel

__all__ = ["EvaluatePanel"]
