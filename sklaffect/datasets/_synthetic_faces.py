"""Drawn faces, for demonstrations and tests."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.utils import Bunch, check_random_state

from sklaffect._utils.messages import check_positive

# The mouth's curve and opening, and the brows' slant and lift.
_EXPRESSIONS = {
    "angry": (0.0, 0.0, -0.6, -0.05),
    "happy": (1.3, 0.03, 0.0, 0.0),
    "sad": (-1.3, 0.0, 0.5, 0.0),
    "surprise": (0.0, 0.14, 0.0, 0.14),
}


def make_faces(
    n_people: int = 8, n_repeats: int = 4, *, random_state: int | np.random.RandomState | None = None
) -> Bunch:
    """Synthetic line drawings of faces, 48 by 48, with four expressions. They say nothing about real faces.

    Returns
    -------
    corpus : Bunch
        `data` is uint8 `(n, 48, 48)`, and `groups` are the people.

    Examples
    --------
    >>> make_faces(2, 3, random_state=0).data.shape
    (24, 48, 48)
    """
    check_positive("n_people", n_people, whole=True)
    check_positive("n_repeats", n_repeats, whole=True)
    random, faces = check_random_state(random_state), []
    builds = random.uniform([0.3, 0.22, 0.5], [0.45, 0.38, 0.9], (n_people, 3))
    rows = list(product(range(n_people), _EXPRESSIONS, range(n_repeats)))
    for person, label, _ in rows:
        (eyes, mouth, skin), strength = builds[person], random.uniform(0.7, 1.2)
        curve, opening, slant, lift = np.multiply(_EXPRESSIONS[label], strength)
        y, x = np.mgrid[-1:1:48j, -1:1:48j] + random.normal(0, 0.04, (2, 1, 1))
        out = np.abs(x) - eyes
        strokes = (
            np.hypot(out / 0.13, (y + 0.2) / 0.08),
            np.hypot((out / 0.2) ** 2, (y + 0.43 + lift - slant * out) / 0.05),
            np.hypot((x / mouth) ** 2, (y - 0.5 + curve * x**2) / (0.05 + opening)),
        )
        face = np.where(np.hypot(x / 0.9, y / 1.05) < 1, skin, 0.25) * np.prod(
            [1 - np.exp(-(s**2)) for s in strokes], 0
        )
        faces.append(np.rint(255 * (face + random.normal(0, 0.03, face.shape)).clip(0, 1)))
    frame = pd.DataFrame([(label, f"p{person + 1:02}") for person, label, _ in rows], columns=["label", "speaker"])
    target, groups = (frame[name].to_numpy(copy=True) for name in frame)
    return Bunch(data=np.array(faces, np.uint8), target=target, groups=groups, frame=frame)
