"""Fitting each network against the same one in plain skorch, for the same epochs and batch size.

Usage: networks.py [--device cuda] [--set rnn=bigru] [NAME ...]. It finds every neural model, those of plugins too.
The inputs are synthetic. Sequences have 100 to 1,000 frames, or the CRNN's 50 to 200, and are not cropped.
Pictures are 48 by 48.
"""

import argparse
from ast import literal_eval
from functools import partial

import episodes
from harness import compare

_FIRST_STAGE = {
    "delay": 0,
    "adapt": None,
    "label_context": False,
}  # all that a regressor of traces shares with its peer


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


def takes_sequences(model):
    from sklaffect.base import SequenceInput

    return isinstance(model, SequenceInput)


def setting(name, n_rows, epochs, device, params=()):
    """An unfitted network and its data."""
    import numpy as np
    from sklearn.base import is_regressor

    from sklaffect import plugins
    from sklaffect.io import object_array

    model = plugins.get("models", name)()
    model.set_params(max_epochs=epochs, early_stopping=False, device=device, random_state=0, **dict(params))
    random = np.random.default_rng(0)
    y = random.integers(7, size=n_rows)
    if takes_sequences(model):
        model.set_params(crop=None)
        width, shortest, longest = (48, 50, 200) if name == "crnn" else (13, 100, 1000)
        means, lengths = (
            random.standard_normal((7, width), np.float32)[y] / 4,
            random.integers(shortest, longest + 1, n_rows),
        )
        X = object_array(
            random.standard_normal((n, width), np.float32) + m for m, n in zip(means, lengths, strict=True)
        )
    elif getattr(model, "takes_pixels", False):
        model.set_params(**{"penalty": False} if "penalty" in model.get_params() else {})
        X = (
            random.random((7, 1, 6, 6), np.float32).repeat(8, 2).repeat(8, 3)[y]
            + random.random((n_rows, 1, 48, 48), np.float32)
        ) / 2
    else:
        X = (random.normal(size=(7, 384))[y] / 4 + random.normal(size=(n_rows, 384))).astype(np.float32)
    if getattr(model, "predicts_traces", False):
        model.set_params(**{name: value for name, value in _FIRST_STAGE.items() if name in model.get_params()})
        return (
            model,
            X,
            object_array(np.full((len(one), 1), label / 3 - 1, np.float32) for one, label in zip(X, y, strict=True)),
        )
    return model, X, y[:, None].astype(np.float32) if is_regressor(model) else y


def ours(*arguments):
    from sklearn.base import clone

    model, X, y = setting(*arguments)
    clone(model).set_params(max_epochs=1).fit(X[:100], y[:100])  # imports, and starts the card
    return lambda: summary(clone(model).fit(X, y))


def plain_skorch(*arguments):
    import skorch
    from sklearn.base import clone
    from usual_networks import as_usual, pad_batch

    class Penalised(skorch.NeuralNet):
        def get_loss(self, *args, **kwargs):
            return super().get_loss(*args, **kwargs) + self.module_.penalty()

    model, X, y = setting(*arguments)
    fitted = clone(model).set_params(max_epochs=1).fit(X[:100], y[:100])
    module = as_usual(*fitted.blueprint_)
    net = (Penalised if hasattr(module, "penalty") else skorch.NeuralNet)(
        module,
        type(fitted.criterion_),
        optimizer=model.optimizer,
        **{name: getattr(model, name) for name in ("lr", "max_epochs", "batch_size", "device")},
        iterator_train__shuffle=True,
        iterator_train__collate_fn=pad_batch if takes_sequences(model) else None,
        train_split=None,
        verbose=0,
    )
    return lambda: summary(net.fit(X, y))


def summary(net):
    """The epochs and the weights, which the contenders must share."""
    return len(net.history), sum(weights.numel() for weights in net.module_.parameters())


def run(names, device, params=()):
    from sklaffect import plugins

    for name in names:
        if hasattr(plugins.get("models", name)(), "enroll"):  # plain skorch has no episodes
            episodes.run(device)
            continue
        model = plugins.get("models", name)()
        is_heavy = takes_sequences(model) or getattr(model, "takes_pixels", False)
        for n_rows, epochs in [(200, 5), (3000, 1)] if is_heavy else [(500, 50), (100_000, 2)]:
            arguments = name, n_rows, epochs, device, params
            contenders = {"sklaffect": partial(ours, *arguments), "plain skorch": partial(plain_skorch, *arguments)}
            found, expected = compare(f"{name} on {device}: {n_rows} rows, {epochs} epochs", contenders)
            assert found == expected and found[0] == epochs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--set", action="append", default=[], help="a parameter of ours, as text or a number")
    options = parser.parse_args()
    pairs = (pair.split("=") for pair in options.set)
    params = [(name, literal_eval(text) if text[0].isdigit() else text) for name, text in pairs]
    run(options.names or [name for name, _ in find_networks()], options.device, params)
