"""Where a network runs, and the process-wide settings of torch that a run borrows."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any

import torch

# torch has one generator for a process, so seeded fits in several threads must take turns.
_GENERATOR_LOCK = threading.RLock()


def is_available(device: Any) -> bool:
    """Whether this machine has the device."""
    if device == "auto" or (chosen := torch.device(device)).type in ("cpu", "meta"):
        return True
    backend = torch.get_device_module(chosen)
    return backend.is_available() and (chosen.index or 0) < backend.device_count()


def resolve_device(device: Any) -> torch.device:
    """The device that the parameter means on this machine, now."""
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        chosen = torch.device(device)
    except RuntimeError, TypeError:
        raise ValueError(f"device is {device!r}. Give 'auto', 'cpu', 'cuda' or a card such as 'cuda:1'.") from None
    if not is_available(chosen):
        raise ValueError(f"device is {device!r}, and torch {torch.__version__} finds none here. Give 'auto' or 'cpu'.")
    return torch.device("cuda", torch.cuda.current_device()) if chosen == torch.device("cuda") else chosen


def has_room(device: torch.device, n_bytes: int) -> bool:
    """Whether a training set can stay on the device, and leave most of it for the network and other workers."""
    return device.type != "cuda" or n_bytes < torch.cuda.mem_get_info(device)[0] / 4


def uses_bfloat16(device: torch.device, mixed_precision: bool | str, *, on_cpu: bool) -> bool:
    """Whether to train in bfloat16, which needs no loss scaling. "auto" means where the hardware has it."""
    if mixed_precision == "auto":
        if device.type == "cpu":
            return on_cpu and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        return device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8
    return bool(mixed_precision)


def autocast(device: torch.device, enabled: bool) -> AbstractContextManager[Any]:
    """Mixed precision, or else a context that costs nothing."""
    return torch.autocast(device.type, torch.bfloat16) if enabled else nullcontext()


def _borrow(stack: ExitStack, owner: Any, name: str, value: Any) -> None:
    """Change a setting until `stack` closes."""
    if (before := getattr(owner, name)) != value:
        stack.callback(setattr, owner, name, before)
        setattr(owner, name, value)


@contextmanager
def exact_kernels(device: torch.device) -> Iterator[None]:
    """Keep a card from choosing kernels by chance, and from rounding float32 to TF32."""
    with ExitStack() as stack:
        if device.type == "cuda":
            cudnn = torch.backends.cudnn
            _borrow(stack, cudnn, "benchmark", False)
            _borrow(stack, cudnn, "deterministic", True)
            # From the top down, so that a level which only inherits its precision is left to go on inheriting.
            for level in (torch.backends, cudnn, cudnn.conv, cudnn.rnn, torch.backends.cuda.matmul):  # type: ignore[attr-defined]
                _borrow(stack, level, "fp32_precision", "ieee")
        yield


@contextmanager
def reproducible(seed: int, device: torch.device, n_threads: int) -> Iterator[None]:
    """Seed torch and fix its threads, whose number changes the rounding of sums. Both are put back afterwards."""
    cards = [device.index] if device.type == "cuda" else []
    with _GENERATOR_LOCK, torch.random.fork_rng(cards, device_type="cuda"), exact_kernels(device), ExitStack() as stack:
        for generator in (torch.default_generator, *(torch.cuda.default_generators[card] for card in cards)):
            generator.manual_seed(seed)
        if n_threads != -1:
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(n_threads)
        yield
