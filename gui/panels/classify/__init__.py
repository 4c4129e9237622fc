"""The Classify tab: a trained or saved model applied to new samples."""

from gui.panels.classify.panel import ClassifyPanel

__all__ = ["ClassifyPanel"]
