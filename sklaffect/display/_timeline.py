"""One recording's emotion over time."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from sklaffect._utils.estimators import last_step, predicts_traces
from sklaffect._utils.messages import check_positive
from sklaffect.io import as_traces
from sklaffect.metrics import concordance_correlation


class TimelineDisplay:
    """A panel for each dimension of one recording, with the prediction and any ratings.

    Parameters
    ----------
    y_true : array of shape (frames,) or (frames, dimensions), or None
        The ratings. NaN is a gap.
    y_pred : array of the same shape
    step : float, default=0.04
        The seconds between rows.
    target_names : sequence of str, default=None

    Attributes
    ----------
    figure_ : matplotlib Figure
    ax_ : array of Axes, one for each dimension
    """

    def __init__(
        self, y_true: Any, y_pred: Any, *, step: float = 0.04, target_names: Sequence[str] | None = None
    ) -> None:
        self.y_true, self.y_pred, self.step, self.target_names = y_true, y_pred, step, target_names

    @classmethod
    def from_predictions(
        cls, y_true: Any, y_pred: Any, *, ax: Any = None, title: str | None = None, **kwargs: Any
    ) -> Self:
        """Plot one recording's traces. `kwargs` are `step` and `target_names`."""
        return cls(y_true, y_pred, **kwargs).plot(ax, title=title)

    @classmethod
    def from_estimator(cls, estimator: Any, recording: Any, y: Any = None, **kwargs: Any) -> Self:
        """Predict and plot one recording, with the model's `step` and `target_names`."""
        if not predicts_traces(estimator):
            raise ValueError("This model gives no traces. Fit one that does, such as the recipe 'emotion-continuous'.")
        known = {name: getattr(last_step(estimator), name) for name in ("step", "target_names")}
        return cls.from_predictions(y, estimator.predict([recording])[0], **known | kwargs)

    def plot(self, ax: Any = None, *, title: str | None = None) -> Self:
        """Draw on a new figure, or on `ax`, which has an Axes for each dimension."""
        check_positive("step", self.step)
        if np.asarray(self.y_pred).dtype == object:
            raise ValueError("A timeline shows one recording. Give its trace, as in predictions[0].")
        [predicted] = as_traces([self.y_pred], name="y_pred")
        rated = None if self.y_true is None else as_traces([self.y_true], [len(predicted)], name="y_true")[0]
        n = predicted.shape[1]
        names = [f"dimension {k}" for k in range(n)] if self.target_names is None else self.target_names
        if ax is None:
            import matplotlib.pyplot as plt

            ax = plt.subplots(n, sharex=True, figsize=(10, 0.8 + 2 * n), layout="constrained")[1]
        self.ax_ = np.ravel(ax)
        if {len(self.ax_), np.size(names), n if rated is None else rated.shape[1]} != {n}:
            raise ValueError(f"y_pred has {n} dimension(s). Give as many in y_true, target_names and ax.")
        times, marker = np.arange(len(predicted)) * self.step, "." if len(predicted) == 1 else None
        for k, (panel, name) in enumerate(zip(self.ax_, np.ravel(names), strict=True)):
            label = "predicted"
            if rated is not None and not np.isnan(rated[:, k]).all():
                panel.plot(times, rated[:, k], color="0.45", linewidth=1, marker=marker, label="rated")
                label += f" (CCC {concordance_correlation(rated[:, k], predicted[:, k]):.2f})"
            panel.plot(times, predicted[:, k], color=f"C{k}", marker=marker, label=label)
            panel.set_ylabel(name, parse_math=False)
            panel.update_datalim([(0, 0), (times[-1], 0)], updatey=False)  # blank ends are part of the recording
            panel.margins(x=0)
            panel.grid(alpha=0.3)
            if rated is not None:
                panel.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, borderaxespad=0)
        self.ax_[0].set_title(title or "", loc="left", parse_math=False)
        self.ax_[-1].set_xlabel("time (s)")
        self.figure_ = self.ax_[0].figure
        return self
