"""Changing a fitted Pipeline, which has no way to pass such a call to its last step."""

from copy import deepcopy
from typing import Any

from sklaffect._utils.estimators import is_few_shot, last_step, split_last


def enroll(model: Any, X: Any, y: Any, replace: bool = False) -> Any:
    """A copy of a few-shot model that also knows the classes of `y`. Nothing is trained.

    Parameters
    ----------
    model : fitted FewShotClassifier, or a Pipeline that ends in one
        It is left as it is. From a search, the best estimator is copied.
    X, y : recordings and their labels
        One example of a class is enough. More examples of an enrolled class join its earlier ones.
    replace : bool, default=False
        Forget all the other classes.
    """
    if not is_few_shot(model):
        raise ValueError("Only a few-shot model can enrol classes. Train one, such as the recipe 'few-shot'.")
    return _changed_copy(model, "enroll", X, y, replace=replace)


def adapt(model: Any, X: Any, y: Any, **options: Any) -> Any:
    """A copy of an emotion model that is tuned to one person, from a few of their labelled clips.

    Parameters
    ----------
    model : fitted PersonalizedClassifier or CRNNClassifier, or a Pipeline that ends in one
        It is left as it is. From a search, the best estimator is copied.
    X, y : recordings and their labels
        The labels must be among the model's. Two clips of each are a start.
    **options
        The `epochs` and `lr` of `CRNNClassifier.adapt`.
    """
    if not callable(getattr(last_step(model), "adapt", None)):
        raise ValueError("This model can't adapt. Train one that can, such as the recipe 'emotion-personalized'.")
    return _changed_copy(model, "adapt", X, y, **options)


def _changed_copy(model: Any, method: str, X: Any, y: Any, /, **options: Any) -> Any:
    model = deepcopy(getattr(model, "best_estimator_", model))
    network, inputs = split_last(model, X)
    getattr(network, method)(inputs, y, **options)
    return model
