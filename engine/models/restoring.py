"""Holding the settings in a stored file against the models that this Penumbra has."""

from dataclasses import replace

from engine.core.classifier import Classifier
from engine.core.errors import InputError
from engine.core.parameters import Settings
from engine.core.project import Project
from engine.models.registry import model_named


def restored_classifier(classifier: Classifier) -> Classifier:
    """With the defaults of any settings that its model has gained since it was saved."""
    return replace(classifier, settings=_checked(classifier.model, classifier.settings))


def restored_project(project: Project) -> Project:
    """Raises `InputError` if any part of it names a model, a setting or a value that there is not."""
    _checked(project.model, {})
    for model, settings in project.settings.items():
        _checked(model, settings)
    result, tuning = project.result, project.tuning
    parts = (
        result,
        project.result_basis,
        project.front,
        *project.evaluations,
        project.evaluation_basis,
        tuning,
    )
    for part in parts:
        if part is not None:
            _checked(part.request.model, part.request.settings)
    if tuning is not None:
        for name, values in tuning.axes.items():
            for value in values:
                _checked(tuning.request.model, {name: value})
    if result is None:
        return project
    return replace(project, result=replace(result, fitted=restored_classifier(result.fitted)))


def _checked(model: str, settings: Settings) -> Settings:
    try:
        return model_named(model).complete(settings)
    except InputError as error:
        raise InputError(
            f"The file is damaged, or needs a newer Penumbra. {error} It was not changed."
        ) from error
