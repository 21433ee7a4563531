"""Which types a model file may hold, beyond the estimators and arrays that skops trusts."""

import sys
from contextlib import suppress
from importlib import import_module

import sklearn.feature_selection
import sklearn.metrics
import sklearn.model_selection
from sklearn.base import BaseEstimator

from sklaffect import plugins

# Each name is exact. Trusting a whole package would trust whatever its modules import.
_USUAL = {
    "builtins.print",  # where skorch's callbacks write
    "collections.OrderedDict",
    "numpy.dtype",
    "scipy.stats._distn_infrastructure.rv_continuous_frozen",
    "scipy.stats._distn_infrastructure.rv_discrete_frozen",
    "sklaffect.callbacks.DecayingPenalty",
    "sklaffect.model_selection._split.ClassDisjointKFold",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.calibration._TemperatureScaling",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._scorer._MultimetricScorer",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.metrics._scorer._Scorer",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
    # Callbacks that read or write files are left out.
    "skorch.callbacks.logging.EpochTimer",
    "skorch.callbacks.logging.PrintLog",
    "skorch.callbacks.logging.ProgressBar",
    "skorch.callbacks.lr_scheduler.LRScheduler",
    "skorch.callbacks.lr_scheduler.WarmRestartLR",
    "skorch.callbacks.regularization.GradientNormClipping",
    "skorch.callbacks.scoring.BatchScoring",
    "skorch.callbacks.scoring.EpochScoring",
    "skorch.callbacks.training.EarlyStopping",
    "skorch.utils.to_numpy",
    *(
        f"{getattr(module, name).__module__}.{name}"
        for module, endings in (
            (sklearn.metrics, ("_score", "_error", "_loss")),
            (sklearn.model_selection, ("Fold", "Split", "Out")),
            (sklearn.feature_selection, ("_classif", "_regression", "chi2")),
        )
        for name in module.__all__
        if name.endswith(endings) and not name.startswith(("cross_val", "permutation"))
    ),
}


def _import_plugins(package: str) -> bool:
    """Import the installed components that `package` holds, and say whether there are any."""
    entries = [entry for entry in plugins.installed_entry_points() if entry.module.partition(".")[0] == package]
    for entry in entries:
        with suppress(Exception):  # its types are then refused by name
            entry.load()
    return bool(entries)


def _trusted_bases() -> tuple[type, ...]:
    if "torch" not in sys.modules:
        return (BaseEstimator,)
    import torch

    return BaseEstimator, torch.nn.Module, torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler


def is_trusted(type_name: str) -> bool:
    """Whether a type is a usual one, or an estimator or a part of a network from sklaffect, torch or a plugin."""
    if type_name in _USUAL:
        return True
    module, _, name = type_name.rpartition(".")
    package = module.partition(".")[0]
    if package == "sklaffect":
        with suppress(ImportError):
            import_module(module)
    elif module.startswith(("torch.nn.modules.", "torch.optim.")):
        import_module("torch")
    elif not _import_plugins(package):
        return False
    # A file never chooses which of another package's modules is imported: importing one runs it.
    found = getattr(sys.modules.get(module), name, None)
    return isinstance(found, type) and issubclass(found, _trusted_bases()) and found.__module__ == module
