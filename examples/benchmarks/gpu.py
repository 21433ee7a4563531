"""Every GPU test and benchmark, for every network that is installed and for SpeechEmbedding.

Usage: gpu.py [NAME ...] [--device cuda] [--encoder NAME] [--small]. SpeechEmbedding's name is speech-embedding.

With --device cpu it runs anywhere, which shows only that the script works. The inputs are synthetic.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import embedding
import networks
import numpy as np

_PREDICT = """
import pickle, sys, numpy, sklaffect, torch
assert not torch.cuda.is_available()
model, X = sklaffect.load(sys.argv[1] + "/model"), pickle.load(open(sys.argv[1] + "/X", "rb"))
numpy.save(sys.argv[1] + "/outputs", model.forward(X).numpy())
"""


def agrees_with_the_cpu(model, X, y):
    found = model.fit(X, y).forward(X)
    assert model.device_.type == model.device.partition(":")[0]
    np.testing.assert_allclose(found, model.set_params(device="cpu").forward(X), atol=1e-4, rtol=1e-4)


def learns_as_on_the_cpu(model, X, y):
    scores = [model.set_params(device=device).fit(X, y).score(X, y) for device in (model.device, "cpu")]
    assert min(scores) > 0.5 and abs(scores[0] - scores[1]) < 0.15, f"The scores are {scores}."


def repeats_itself(model, X, y):
    np.testing.assert_array_equal(model.fit(X, y).forward(X), model.fit(X, y).forward(X))


def loads_without_a_gpu(model, X, y):
    import pickle

    import sklaffect

    with tempfile.TemporaryDirectory() as folder:
        sklaffect.save(model.fit(X, y), Path(folder, "model"))
        Path(folder, "X").write_bytes(pickle.dumps(X))
        subprocess.run(
            [sys.executable, "-c", _PREDICT, folder], env={**os.environ, "CUDA_VISIBLE_DEVICES": ""}, check=True
        )
        np.testing.assert_allclose(np.load(Path(folder, "outputs.npy")), model.forward(X), atol=1e-4, rtol=1e-4)


def shares_one_card_between_two_jobs(model, X, y):
    from sklearn.model_selection import GridSearchCV

    searches = [GridSearchCV(model, {"lr": [1e-3, 3e-3]}, cv=2, n_jobs=n, error_score="raise") for n in (1, 2)]
    np.testing.assert_allclose(*(search.fit(X, y).cv_results_["mean_test_score"] for search in searches), atol=1e-6)


def embeds_as_on_the_cpu(model, X):
    exact = [model.set_params(device=device, mixed_precision=False).transform(X) for device in (model.device, "cpu")]
    np.testing.assert_allclose(*exact, atol=2e-3, rtol=2e-3)


def embeds_closely_in_bfloat16(model, X):
    found, exact = (model.set_params(mixed_precision=mixed).transform(X) for mixed in (True, False))
    assert 0 < (error := np.std(found - exact) / np.std(exact)) < 0.05, f"The error is {error}."


def embeds_alone_as_in_a_batch(model, X):
    together, alone = model.transform(X), np.concatenate([model.transform([clip]) for clip in X])
    assert (error := np.std(together - alone) / np.std(together)) < 1e-3, f"The error is {error}."


def embedding_setting(encoder, device):
    from sklaffect.features import SpeechEmbedding

    return SpeechEmbedding(encoder, device=device, cache_size=0), embedding.recordings(None, 8)


EMBEDDING = "speech-embedding"
EMBEDDING_CHECKS = (embeds_as_on_the_cpu, embeds_closely_in_bfloat16, embeds_alone_as_in_a_batch)
CHECKS = (
    agrees_with_the_cpu,
    learns_as_on_the_cpu,
    repeats_itself,
    loads_without_a_gpu,
    shares_one_card_between_two_jobs,
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--encoder", default="openai/whisper-small")
    parser.add_argument("--small", action="store_true", help="leave the throughput out")
    options = parser.parse_args()

    import torch

    if options.device != "cpu" and not torch.cuda.is_available():
        sys.exit(f"torch {torch.__version__} finds no CUDA device, so nothing was checked.")
    print(
        f"torch {torch.__version__} on",
        "the CPU" if options.device == "cpu" else torch.cuda.get_device_name(options.device),
    )
    names, n_failed = options.names or [*(name for name, _ in networks.find_networks()), EMBEDDING], 0
    for name in names:
        for check in EMBEDDING_CHECKS if name == EMBEDDING else CHECKS:
            try:
                if name == EMBEDDING:
                    check(*embedding_setting(options.encoder, options.device))
                else:
                    check(*networks.setting(name, 200, 15, options.device))
                print(f"  passed  {name} {check.__name__}", flush=True)
            except Exception as error:
                print(f"  FAILED  {name} {check.__name__}: {error!r}", flush=True)
                n_failed += 1
    if not options.small:
        networks.run([name for name in names if name != EMBEDDING], options.device)
        if EMBEDDING in names:
            embedding.run(None, 1, options.encoder, options.device)
    sys.exit(n_failed > 0)
