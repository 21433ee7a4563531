"""A vector beside each sequence."""

from typing import Any

import numpy as np
import torch
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_array
from torch import Tensor

from sklaffect.io import object_array
from sklaffect.models._neural.sequences import SequenceNetwork, Sequences


class _WithSide(Sequences):
    def __init__(self, X: np.ndarray, y: np.ndarray | None, network: SideInput) -> None:
        super().__init__(object_array(sequence for sequence, _ in X), y, network)
        self.X, self.side = X, torch.from_numpy(network.side_scaler_.transform(np.stack([side for _, side in X])))

    def _arguments(self, rows: Tensor) -> dict[str, Tensor]:
        return {"side": self.side[rows].to(self.device)}


def _is_pair(item: Any) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and np.ndim(item[0]) == 2


class SideInput(SequenceNetwork):
    """A network whose items may be `(sequence, side)`. Its module gets `n_side`, and `side` standardised."""

    n_side_ = 0

    def _check_inputs(self, X: Any, *, reset: bool) -> np.ndarray:
        pairs = list(X) if np.iterable(X) and all(map(_is_pair, X)) else []
        side = (
            check_array([side for _, side in pairs], dtype=np.float32, input_name="side") if pairs else np.empty((0, 0))
        )
        sequences = super()._check_inputs([sequence for sequence, _ in pairs] or X, reset=reset)
        if reset:
            self.n_side_, self.side_scaler_ = side.shape[1], StandardScaler().fit(side) if pairs else StandardScaler()
        elif side.shape[1] != self.n_side_:
            raise ValueError(
                f"X has side inputs of {side.shape[1]} values, and training had {self.n_side_}. Give each item as in "
                "training: a sequence, or (sequence, side)."
            )
        return object_array(zip(sequences, side, strict=True)) if pairs else sequences

    def _make_dataset(self, X: np.ndarray, targets: np.ndarray | None) -> Sequences:
        return _WithSide(X, targets, self) if self.n_side_ else super()._make_dataset(X, targets)

    def _module_arguments(self) -> dict[str, Any]:
        return {**super()._module_arguments(), "n_side": self.n_side_}
