"""Tensors and modules as arrays and dicts, which skops can store and any device can load."""

from collections import OrderedDict
from typing import Any

import torch
from torch import nn

_KIND = "__torch__"
_CONTAINERS = (list, tuple, dict, OrderedDict)


def _map(function: Any, container: Any) -> Any:
    if isinstance(container, dict):
        return type(container)((key, function(item)) for key, item in container.items())
    return type(container)(map(function, container))


def to_plain(value: Any) -> Any:
    """`value` with no torch objects in its lists and dicts. Those that were shared stay shared."""
    done: dict[int, tuple[Any, Any]] = {}

    def convert(item: Any) -> Any:
        if type(item) in _CONTAINERS:
            return _map(convert, item)
        if not isinstance(item, torch.Tensor | nn.Module):
            return item
        if id(item) not in done:
            done[id(item)] = item, describe(item)
        return done[id(item)][1]

    def describe(item: Any) -> dict[str, Any]:
        if isinstance(item, nn.Module):
            return {_KIND: "module", "type": type(item), "state": convert(item.__getstate__())}
        kind = "parameter" if isinstance(item, nn.Parameter) else "tensor"
        return {_KIND: kind, "values": item.numpy(force=True), "requires_grad": item.requires_grad}

    return convert(value)


def from_plain(value: Any) -> Any:
    """The inverse of `to_plain`, on the CPU."""
    done: dict[int, Any] = {}

    def convert(item: Any) -> Any:
        if type(item) is dict and _KIND in item:
            if id(item) not in done:
                done[id(item)] = build(item)
            return done[id(item)]
        return _map(convert, item) if type(item) in _CONTAINERS else item

    def build(item: dict[str, Any]) -> Any:
        if item[_KIND] == "module":
            module = nn.Module.__new__(item["type"])
            module.__setstate__(convert(item["state"]))
            return module
        tensor = torch.tensor(item["values"])
        return nn.Parameter(tensor, item["requires_grad"]) if item[_KIND] == "parameter" else tensor

    return convert(value)
