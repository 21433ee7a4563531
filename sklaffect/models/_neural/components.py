"""Building a network's module, loss, optimiser and callbacks, and storing them without pickles."""

import json
from collections.abc import Iterator
from copy import copy, deepcopy
from typing import Any, Self

import skorch
import torch
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from skorch.callbacks import EarlyStopping
from skorch.callbacks.scoring import ScoringBase
from skorch.history import History
from torch import nn

from sklaffect._utils.messages import check_choice
from sklaffect._utils.params import keywords, takes_any_keyword
from sklaffect._utils.runtime import is_available, resolve_device
from sklaffect.models._neural.params import Params
from sklaffect.models._neural.plain import from_plain, to_plain

# A module's class and its arguments, or a module that is already built and no arguments.
Blueprint = tuple[Any, dict[str, Any]]


class _StopOnHeldOut(EarlyStopping):
    def on_epoch_end(self, net: Any, dataset_valid: Any = None, **kwargs: Any) -> None:
        if dataset_valid is not None:
            super().on_epoch_end(net, **kwargs)


def _build(blueprint: Blueprint) -> Any:
    maker, arguments = deepcopy(blueprint)  # training must not reach a module among the parameters
    return maker if isinstance(maker, nn.Module) else maker(**arguments)


class Components(Params, skorch.NeuralNet):
    """skorch's `initialize` methods, rewritten to leave the parameters as they were given."""

    device: Any

    # What skorch's constructor, which is skipped, would have set.
    _modules, _criteria, _optimizers = ("module",), ("criterion",), ("optimizer",)
    initialized_, history_, use_caching, torch_load_kwargs = False, None, "auto", None
    get_metadata_routing = BaseEstimator.get_metadata_routing

    def _module_arguments(self) -> dict[str, Any]:
        """What the module's constructor may ask for by name."""
        raise NotImplementedError

    def _criterion_arguments(self) -> dict[str, Any]:
        """What the loss's constructor must be given."""
        return {}

    def _decode(self, targets: Any) -> Any:
        """Targets in the user's terms, from those that the loss sees."""
        raise NotImplementedError

    def _maker(self, what: str) -> Any:
        """The class that the parameter "module" or "criterion" stands for."""
        return getattr(self, what)

    def _blueprint(self, what: str, offered: dict[str, Any], required: dict[str, Any]) -> Blueprint:
        maker, given = self._maker(what), required | self.get_params_for(what)
        if not callable(maker):
            raise ValueError(f"{what} must be a torch module or its class, and it is {maker!r:.100}.")
        if isinstance(maker, nn.Module):
            if given or any(map(nn.parameter.is_lazy, maker.parameters())):
                reason = f"it needs {', '.join(given)}" if given else "it has lazy layers"
                raise ValueError(f"{what} must be the class of a torch module, and not one that is built: {reason}.")
            return maker, {}
        accepted = keywords(maker)
        if not takes_any_keyword(maker):
            for name in given:
                check_choice(f"parameter of the {what}:", name, accepted)
        return maker, {name: value for name, value in offered.items() if name in accepted} | given

    def initialize(self) -> Self:
        """Start again from new weights, for the shapes of the last fit."""
        if not hasattr(self, "n_features_in_"):
            raise NotFittedError("The network's shapes come from the data. Call fit, with max_epochs=1 if need be.")
        self.initialize_module().initialize_criterion().initialize_optimizer().initialize_callbacks()
        self.history_, self.initialized_ = History(), True
        return self

    def initialize_module(self) -> Self:
        self.blueprint_ = self._blueprint("module", self._module_arguments(), {})
        self.module_, self.device_ = _build(self.blueprint_), torch.device("cpu")
        self.module_.to(self.device_)
        return self

    def initialize_criterion(self) -> Self:
        self.criterion_ = _build(self._blueprint("criterion", {}, self._criterion_arguments())).to(self.device_)
        return self

    def initialize_optimizer(self) -> Self:
        arguments, settings = self.get_params_for_optimizer("optimizer", self.get_all_learnable_params())
        self._optimizer_settings = dict(settings)
        if self.optimizer in (torch.optim.Adam, torch.optim.AdamW) and "foreach" not in settings:
            settings.setdefault("fused", True)  # one pass over the weights, in place of a dozen
        self.optimizer_ = self.optimizer(*arguments, **settings)
        return self

    def _resume_optimizer(self) -> None:
        """Before more training, apply any `lr` or `optimizer__x` that has changed, and keep the momentum."""
        if not hasattr(self, "optimizer_"):  # the model was loaded
            used, saved = self._optimizer_settings, self.__dict__.pop("_optimizer_state")
            self.initialize_criterion().initialize_optimizer().initialize_callbacks()
            self.optimizer_.load_state_dict(saved)
            self._optimizer_settings = used
        settings = self.get_params_for_optimizer("optimizer", ())[1]
        changed = {name: value for name, value in settings.items() if self._optimizer_settings.get(name) != value}
        for group in self.optimizer_.param_groups:
            group["lr"] = group.pop("peak_lr", group["lr"])  # a schedule starts again
            group.update(changed)
        self._optimizer_settings = settings

    def get_default_callbacks(self) -> list[tuple[str, Any]]:
        stopper = _StopOnHeldOut(patience=self.patience, load_best=True)
        return [*super().get_default_callbacks(), ("early_stopping", stopper)]

    def _yield_callbacks(self) -> Iterator[tuple[str, Any, bool]]:
        for name, callback, is_named in super()._yield_callbacks():
            yield name, copy(callback), is_named

    def initialize_callbacks(self) -> Self:
        names = [name for name, _ in self._uniquely_named_callbacks()]
        for key in self.get_params_for("callbacks"):
            check_choice("callback", key.partition("__")[0], names)
        super().initialize_callbacks()
        self.callbacks_: list[tuple[str, Any]] = [(name, copy(callback)) for name, callback in self.callbacks_]
        for _, callback in self.callbacks_:
            if isinstance(callback, ScoringBase):  # its scorer compares the targets with what `predict` gives
                callback.target_extractor = lambda y, extract=callback.target_extractor: self._decode(extract(y))
        return self

    def _move_to_device(self) -> None:
        if (device := resolve_device(self.device)) != self.device_:
            self.module_.to(device)
            if hasattr(self, "optimizer_"):
                self.criterion_.to(device)
                self.optimizer_.load_state_dict(self.optimizer_.state_dict())  # which follows the weights
            self.device_ = device

    def load_params(self, *args: Any, **kwargs: Any) -> None:
        """As in skorch, which would take "auto" for a device."""
        given, self.device = self.device, self.device_
        try:
            super().load_params(*args, **kwargs)
        finally:
            self.device = given

    def __getstate__(self) -> dict[str, Any]:
        """The parameters, the blueprint that was used at fit, and weights as arrays."""
        state = {**vars(self), "device": str(self.device) if isinstance(self.device, torch.device) else self.device}
        if "module_" in state:
            state["module_"] = dict(self.module_.state_dict())
            state["history_"] = json.dumps(self.history_, default=lambda value: value.tolist())
            if "optimizer_" in state:
                state["_optimizer_state"] = self.optimizer_.state_dict()
        return to_plain(
            {name: state[name] for name in state if name not in ("optimizer_", "criterion_", "callbacks_", "device_")}
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state := from_plain(state))
        if "module_" in state:
            with torch.random.fork_rng([]):  # building draws weights
                self.module_, self.device_ = _build(self.blueprint_), torch.device("cpu")
            self.module_.load_state_dict(state["module_"])
            self.history_ = History(json.loads(state["history_"]))
            if not is_available(self.device):
                self.device = "auto"
