"""An optimiser's step, without the bookkeeping that takes a seventh of a small network's time."""

import torch


def step_and_clear(optimizer: torch.optim.Optimizer) -> None:
    """`optimizer.step()` and `zero_grad()`. Fused AdamW goes straight to its kernel, once its state exists."""
    groups = optimizer.param_groups
    weights = [weight for group in groups for weight in group["params"] if weight.grad is not None]
    group, states = groups[0], [optimizer.state[weight] for weight in weights]
    if (
        type(optimizer) is torch.optim.AdamW
        and len(groups) == 1
        and group["fused"]
        and not group["amsgrad"]
        and all(states)
    ):
        steps = [state["step"] for state in states]
        torch._foreach_add_(steps, 1)
        torch._fused_adamw_(
            weights,
            [weight.grad for weight in weights],
            [state["exp_avg"] for state in states],
            [state["exp_avg_sq"] for state in states],
            [],
            steps,
            beta1=group["betas"][0],
            beta2=group["betas"][1],
            **{name: group[name] for name in ("lr", "weight_decay", "eps", "amsgrad", "maximize")},
        )
    else:
        optimizer.step()
    for weight in weights:
        weight.grad = None
