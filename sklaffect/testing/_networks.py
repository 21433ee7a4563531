"""Finding tensors that would be left on the CPU when a network runs on a GPU, without a GPU."""

from contextlib import suppress
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

_MAY_MIX = ("aten::copy_", "aten::index", "aten::index_put_")


class _Checked(Exception):
    """Ends the whole fit, since no later stage could run without values."""


class _OneDevice(TorchDispatchMode):
    """Refuses what CUDA refuses. The meta device alone lets some operations mix devices."""

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        if func._schema.name not in _MAY_MIX and any(tensor.is_meta for tensor in tensors):
            strays = [tuple(tensor.shape) for tensor in tensors if tensor.is_cpu and tensor.ndim]
            assert not strays, f"{func} got a CPU tensor of shape {strays[0]}. Make it a buffer, or give it a device."
        return func(*args, **(kwargs or {}))


def check_no_stray_tensors(network: Any, X: Any, y: Any) -> None:
    """Fit `network` on the meta device, which has shapes and no values, for one training and one validation step."""

    def run_steps(iterator: Any, *_: Any) -> None:
        with _OneDevice():
            batch = next(iter(iterator))
            assert network.train_step_single(batch)["loss"].is_meta
            assert network.validation_step(batch)["loss"].is_meta
        raise _Checked

    network.run_single_epoch = run_steps
    network.set_params(device="meta", callbacks=None, callbacks__early_stopping=None, optimizer=torch.optim.SGD)
    with suppress(_Checked):
        network.fit(X, y)
