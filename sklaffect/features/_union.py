"""Several extractors on one reading of each recording."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.pipeline import Pipeline

from sklaffect.base import AudioExtractor, AudioSequenceExtractor
from sklaffect.features._functionals import Functionals


def _split(name: str, branch: Any) -> tuple[AudioExtractor, Functionals | None]:
    """A branch's extractor, and what pools its frames."""
    match [step for _, step in branch.steps] if isinstance(branch, Pipeline) else [branch]:
        case [AudioSequenceExtractor() as extractor, Functionals() as pooling]:
            return extractor, pooling
        case [AudioExtractor() as extractor] if not isinstance(extractor, AudioSequenceExtractor):
            return extractor, None
    raise ValueError(
        f"The branch {name!r} is {branch!r}. Give an extractor of rows, such as IS09Features(), or a Pipeline of an "
        "extractor of frames and Functionals, such as make_pipeline(MFCC(), Functionals())."
    )


class AudioUnion(AudioExtractor):
    """The columns of several extractors, side by side.

    Unlike a `FeatureUnion`, it reads and preprocesses each recording once, and holds one recording's frames at a time.

    Parameters
    ----------
    branches : list of (str, branch)
        A branch is an extractor of rows, a Pipeline of an extractor of frames and `Functionals`, or "drop". All work
        at one rate. A branch's name starts those of its columns and its parameters, as in a `FeatureUnion`.
    **kwargs
        The parameters of `sklaffect.base.AudioExtractor`, which stand for those of the branches.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklaffect.features import MFCC, IS09Features
    >>> union = AudioUnion([("is09", IS09Features()), ("cepstra", make_pipeline(MFCC(), Functionals(["amean"])))])
    >>> union.transform([np.ones(16000)]).shape, union.get_feature_names_out()[-1]
    ((1, 397), 'cepstra__mfcc[12]_amean')
    """

    def __init__(self, branches: Sequence[tuple[str, Any]], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.branches = branches

    def _named(self) -> dict[str, Any]:
        try:
            return dict(self.branches)
        except TypeError, ValueError:  # which `fit` and `transform` explain
            return {}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with each branch and its own under its name."""
        params = super().get_params(deep)
        for name, branch in self._named().items() if deep else ():
            nested = branch.get_params() if hasattr(branch, "get_params") else {}
            params |= {name: branch, **{f"{name}__{key}": value for key, value in nested.items()}}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters, or replace branches by name."""
        self.branches = params.pop("branches", self.branches)
        if params.keys() & self._named().keys():
            self.branches = [(name, params.pop(name, branch)) for name, branch in self.branches]
        return super().set_params(**params)

    def _parts(self) -> dict[str, tuple[AudioExtractor, Functionals | None]]:
        return {name: _split(name, branch) for name, branch in self._named().items() if branch != "drop"}

    @property
    def _rate(self) -> int:
        return next(iter(self._parts().values()))[0]._rate

    @property
    def feature_names(self) -> list[str]:
        return [
            f"{name}__{column}"
            for name, (extractor, pooling) in self._parts().items()
            for column in (
                pooling.get_feature_names_out(extractor.feature_names) if pooling else extractor.feature_names
            )
        ]

    def _check_params(self) -> None:
        super()._check_params()
        names = [name for name in self._named() if "__" not in name and name not in self._get_param_names()]
        if not self._parts() or len(names) != len(self.branches):
            raise ValueError(
                f"branches is {self.branches!r}. Give a list of (name, extractor), with at least one that isn't "
                "dropped. Names must differ from each other and from the parameters, and have no double underscore."
            )
        for name, (extractor, pooling) in self._parts().items():
            extractor._check_params()
            if pooling:
                pooling._check_params()
            if extractor._preprocessing_steps() or not extractor.treats_rows_alone or extractor._rate != self._rate:
                raise ValueError(
                    f"The branch {name!r} has {extractor!r}. A branch must need no fitting, have no preprocessor of "
                    f"its own, and work at the first one's rate, {self._rate} Hz. Otherwise use a FeatureUnion."
                )

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        results = ((extractor._analyse(waveform), pooling) for extractor, pooling in self._parts().values())
        return np.concatenate([pooling._pool(result) if pooling else result for result, pooling in results])
