"""Building a recipe by name."""

from inspect import signature
from typing import Any

from sklearn.pipeline import Pipeline

from sklaffect import plugins
from sklaffect._utils.estimators import set_params


def make_recipe(name: str, paper: bool = False, **step_params: Any) -> Pipeline:
    """A whole system, as an unfitted Pipeline.

    Parameters
    ----------
    name : str
        One of `sklaffect.plugins.available("recipes")`.
    paper : bool, default=False
        Build a published system as it was published, and not the best variant that we measured. A recipe with one
        form has no such variant, and refuses.
    **step_params
        Parameters of the steps, as for `Pipeline.set_params`.

    Examples
    --------
    >>> make_recipe("emotion-svm", svmclassifier__C=10)[-1]
    SVMClassifier(C=10, gamma=0.0005)
    """
    build = plugins.get("recipes", name)
    if "paper" in signature(build).parameters:
        return set_params(build(paper=paper), step_params)
    if paper:
        raise ValueError(f"The recipe {name!r} is not a published system, so it has no paper variant. Leave paper out.")
    return set_params(build(), step_params)
