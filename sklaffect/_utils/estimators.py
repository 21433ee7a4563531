"""Reaching into a model's nested estimators."""

from collections.abc import Mapping
from typing import Any

from sklearn.pipeline import Pipeline

from sklaffect._utils.messages import unknown


def parts(model: Any) -> dict[str, Any]:
    """`model` and every estimator within it, each under the prefix of its parameters, such as "" or "svc__"."""
    nested = {f"{name}__": value for name, value in model.get_params().items() if hasattr(value, "get_params")}
    return {"": model, **{prefix: part for prefix, part in nested.items() if not isinstance(part, type)}}


def set_params(model: Any, params: Mapping[str, Any]) -> Any:
    """`model.set_params`, with an error that suggests the closest name."""
    for name in sorted(params, key=lambda name: name.count("__")):  # a replaced step brings parameters of its own
        known = list(model.get_params())
        try:
            model.set_params(**{name: params[name]})
        except ValueError, AttributeError:
            if name in known:
                raise
            closest = [other for other in known if other.endswith(f"__{name}")]
            raise ValueError(unknown("parameter", name, known, closest=closest)) from None
    return model


def is_plain_pipeline(model: Any) -> bool:
    """Whether a model is a Pipeline that predicts as scikit-learn's does, and not a subclass with its own way."""
    return isinstance(model, Pipeline) and type(model).__module__.startswith(("sklearn.", "sklaffect."))


def split_last(model: Any, X: Any) -> tuple[Any, Any]:
    """A fitted model's last step and its input, so that several predictions share one extraction."""
    while is_plain_pipeline(model := getattr(model, "best_estimator_", model)):
        for _, step in model.steps[:-1]:
            X = X if step in (None, "passthrough") else step.transform(X)
        model = model[-1]
    return model, X


def predict_with_probabilities(last: Any, X: Any) -> tuple[Any, Any]:
    """An estimator's predictions, and its probabilities or None. One that decides by those is run only once."""
    if not hasattr(last, "predict_proba"):
        return last.predict(X), None
    probabilities, owner = last.predict_proba(X), next(kind for kind in type(last).__mro__ if "predict" in vars(kind))
    return last._decide(probabilities) if "_decide" in vars(owner) else last.predict(X), probabilities


def media_of(model: Any) -> str | None:
    """Whether a model reads "audio" or an "image", or None if it takes features."""
    return next((part.media for part in parts(model).values() if hasattr(part, "media")), None)


def working_rate(model: Any) -> tuple[int, int]:
    """The highest sample rate that a model analyses, and the rate that it takes a bare waveform to have."""
    steps = [part for part in parts(model).values() if getattr(part, "media", None) == "audio"]
    return max(step._rate for step in steps), steps[0].sample_rate


def last_step(model: Any) -> Any:
    """The estimator that makes a model's predictions, within any Pipelines and searches."""
    if isinstance(model, Pipeline):
        return last_step(model.steps[-1][1])
    if hasattr(model, "param_grid") or hasattr(model, "param_distributions"):
        return last_step(getattr(model, "best_estimator_", model.estimator))
    return model


def predicts_traces(model: Any) -> bool:
    """Whether a model gives a value for every frame. Its last step then has `step` and `target_names`."""
    return getattr(last_step(model), "predicts_traces", False)


def is_few_shot(model: Any) -> bool:
    """Whether a model is tested on new classes. Its last step then has `enroll`, `transform` and `compare`."""
    return getattr(last_step(model), "is_few_shot", False)
