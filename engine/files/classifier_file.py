"""The trained model in a file, whether that is a model or a project."""

from pathlib import Path

from engine.core.classifier import Classifier
from engine.core.errors import InputError
from engine.core.monitor import SILENT, Monitor
from engine.files.model_file import load_model
from engine.files.project_file import SUFFIX, load_project


def load_classifier(path: Path, monitor: Monitor = SILENT) -> Classifier:
    """Of a project, the model that its window classifies with: the one that was last trained."""
    if path.suffix.lower() != SUFFIX:
        return load_model(path)
    result = load_project(path, monitor).result
    if result is None or result.classifier is None:
        raise InputError(f"“{path.name}” holds no usable model. Open it, press Run and save it again.")
    return result.classifier
