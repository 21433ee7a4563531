"""Handing the speakers to the parts of a model that split their training data."""

from typing import Any

from sklearn import config_context
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from sklaffect._utils.folds import takes_groups


def group_params(model: Any) -> list[str]:
    """The keywords of `model.fit` that take groups."""
    if isinstance(model, Pipeline):
        steps = [(name, step) for name, step in model.steps if hasattr(step, "fit")]
        return [f"{name}__{param}" for name, step in steps for param in group_params(step)]
    names = ["groups"] if has_fit_parameter(model, "groups") else []
    if (grid := getattr(model, "param_grid", getattr(model, "param_distributions", None))) is not None:
        # A search keeps a bare `groups` for its splitter. A step that it swaps may take no groups.
        swapped = tuple(f"{key}__" for options in ([grid] if isinstance(grid, dict) else grid) for key in options)
        names = [name for name in group_params(model.estimator) if "__" in name and not name.startswith(swapped)]
        return [*names, "groups"] if takes_groups(model.cv) else names
    return names


def fit_with_groups(model: Any, X: Any, y: Any, groups: Any = None) -> Any:
    """Fit `model` in place, and give `groups` to each step whose `fit` takes them, and to a search's group splitter.

    `Pipeline.fit` would need each such step's name, as in `svmrfe__groups=groups`.
    """
    with config_context(enable_metadata_routing=False):
        model.fit(X, y, **({} if groups is None else dict.fromkeys(group_params(model), groups)))
    return model
