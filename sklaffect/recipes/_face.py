"""Facial expression from a multiscale CNN and a BiLSTM."""

from typing import Any

from sklearn.pipeline import Pipeline, make_pipeline

from sklaffect._utils.messages import check_choice
from sklaffect.features import ImagePixels
from sklaffect.models import MultiscaleCNNBiLSTMClassifier
from sklaffect.preprocessing import FaceCropper, ImageJitter


def _as_published() -> dict[str, Any]:
    return {
        "width": 1.0,
        "kernel_sizes": (3, 5, 7),
        "depths": (0, 0, 0),
        "pool_first": False,
        "dropout": 0.0,
        "mirror": False,
        "lr": 5e-3,
        "lr_schedule": "constant",
        "max_epochs": 380,
        "optimizer__weight_decay": 0,
    }


def _sized(size: str) -> dict[str, Any]:
    longer = {"lr": 4e-3, "dropout": 0.3, "augment": ImageJitter(rotation=12, zoom=0.12, shift=0.07, erase=0.3)}
    sizes: dict[str, dict[str, Any]] = {
        "small": {"augment": ImageJitter()},
        "medium": {**longer, "width": 0.25, "depths": (1, 2, 2), "max_epochs": 55},
        "large": {**longer, "width": 0.75, "depths": (2, 3, 3), "max_epochs": 150, "lr": 2e-3},
    }
    check_choice("size", size, sizes)
    return {"penalty": False, "optimizer__weight_decay": 0.1, "criterion__label_smoothing": 0.1, **sizes[size]}


def face(paper: bool = False, size: str = "small", n_threads: int = 1) -> Pipeline:
    """One label for each picture's largest face. A larger `size` learns more from a large corpus, and takes longer."""
    settings = _as_published() if paper else _sized(size)
    network = MultiscaleCNNBiLSTMClassifier(n_threads=n_threads, random_state=0, **settings)
    return make_pipeline(FaceCropper(), ImagePixels(), network)
