"""Fitting each network against the same module in plain skorch, for the same epochs and batch size.

Usage: networks.py [--device cuda] [NAME ...]. It finds every neural model, those of plugins too. The inputs
are synthetic.
"""

import argparse
from functools import partial

from harness import compare


def find_networks():
    from sklaffect import plugins
    from sklaffect.exceptions import PluginError
    from sklaffect.models import NeuralEstimator

    for name in plugins.available("models"):
        try:
            if isinstance(model := plugins.get("models", name)(), NeuralEstimator):
                yield name, model
        except (PluginError, TypeError) as error:
            print(f"Skipping {name}: {error}")


def setting(name, n_rows, epochs, device):
    """An unfitted network and its data."""
    import numpy as np
    from sklearn.base import is_regressor

    from sklaffect import plugins

    model = plugins.get("models", name)()
    model.set_params(max_epochs=epochs, early_stopping=False, device=device, random_state=0)
    random = np.random.default_rng(0)
    y = random.integers(7, size=n_rows)
    X = (random.normal(size=(7, 384))[y] / 4 + random.normal(size=(n_rows, 384))).astype(np.float32)
    return model, X, y[:, None].astype(np.float32) if is_regressor(model) else y


def ours(*arguments):
    from sklearn.base import clone

    model, X, y = setting(*arguments)
    clone(model).set_params(max_epochs=1).fit(X[:100], y[:100])  # imports, and starts the card
    return lambda: len(clone(model).fit(X, y).history)


def plain_skorch(*arguments):
    import skorch
    import torch
    from sklearn.base import clone

    model, X, y = setting(*arguments)
    module, shapes = clone(model).set_params(max_epochs=1).fit(X[:100], y[:100]).blueprint_
    module = module(**shapes)
    for layer in module.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.__class__ = torch.nn.Dropout  # as it is usually written
    net = skorch.NeuralNet(
        module,
        model.criterion,
        optimizer=model.optimizer,
        **{name: getattr(model, name) for name in ("lr", "max_epochs", "batch_size", "device")},
        iterator_train__shuffle=True,
        train_split=None,
        verbose=0,
    )
    return lambda: len(net.fit(X, y).history)


def run(names, device):
    for name in names:
        for n_rows, epochs in [(500, 50), (100_000, 2)]:
            arguments = name, n_rows, epochs, device
            contenders = {"sklaffect": partial(ours, *arguments), "plain skorch": partial(plain_skorch, *arguments)}
            done = compare(f"{name} on {device}: {n_rows} rows, {epochs} epochs", contenders)
            assert done == [epochs, epochs]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    run(options.names or [name for name, _ in find_networks()], options.device)
