"""Building a recipe by name."""

from collections.abc import Mapping
from typing import Any

from sklearn.pipeline import Pipeline

from sklaffect import plugins
from sklaffect._utils.estimators import set_params
from sklaffect._utils.params import keywords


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
        Parameters of the steps, as for `Pipeline.set_params`, and any of the recipe's own, such as the `step` of
        "emotion-continuous".

    Examples
    --------
    >>> make_recipe("emotion-svm", svmclassifier__C=10)[-1]
    SVMClassifier(C=10, gamma=0.0015)
    """
    return build_recipe(name, paper, step_params)


def build_recipe(name: str, paper: bool, params: Mapping[str, Any]) -> Pipeline:
    """`make_recipe`, with any names in `params`."""
    build = plugins.get("recipes", name)
    accepted = keywords(build)
    if paper and "paper" not in accepted:
        raise ValueError(f"The recipe {name!r} is not a published system, so it has no paper variant. Leave paper out.")
    own = {key: value for key, value in {"paper": paper, **params}.items() if key in accepted}
    return set_params(build(**own), {key: value for key, value in params.items() if key not in own})
