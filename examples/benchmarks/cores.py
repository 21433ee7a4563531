"""Extraction on two cores against one, once the workers have started. Usage: cores.py FOLDER"""

import sys
from functools import partial

from harness import compare, inputs


def extract(folder, recipe, form, n_cores):
    from sklaffect.recipes import make_recipe

    X, extractor = inputs(folder, form), make_recipe(recipe)[0]
    if recipe.endswith("pretrained"):  # which uses torch's threads, and no workers
        import torch

        torch.set_num_threads(n_cores)
        X, extractor = X[::8], extractor.set_params(cache_size=0)
    else:
        X, extractor = X * 4, extractor.set_params(n_jobs=n_cores)
    extractor.transform(X[:64])
    return lambda: extractor.transform(X).shape


if __name__ == "__main__":
    for recipe, form in (
        ("emotion-svm", "files"),
        ("emotion-svm", "arrays"),
        ("accent", "files"),
        ("speech-pretrained", "files"),
    ):
        compare(
            f"{recipe} from {form}", {f"{n} core(s)": partial(extract, sys.argv[1], recipe, form, n) for n in (2, 1)}, 2
        )
