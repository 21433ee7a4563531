"""Every GPU test and benchmark, for every network that is installed and for SpeechEmbedding.

Usage: gpu.py [NAME ...] [--device cuda] [--encoder NAME] [--small]. SpeechEmbedding's name is speech-embedding.

The inputs are synthetic, and the encoders have random weights unless one is named, so nothing is downloaded. With
--device cpu it runs anywhere, which shows only that the script works.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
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


def ignores_the_tf32_setting(model, X, y):
    import torch

    expected = model.fit(X, y).forward(X)
    with torch.backends.flags(fp32_precision="tf32"):  # as transformers and other libraries may set it
        np.testing.assert_array_equal(model.fit(X, y).forward(X), expected)
        assert torch.backends.fp32_precision == "tf32"
    try:
        torch.backends.cuda.matmul.allow_tf32 = True  # the older switch
        np.testing.assert_array_equal(model.fit(X, y).forward(X), expected)
    finally:
        torch.backends.cuda.matmul.allow_tf32 = False


def never_trains_in_float16(model, X, y):
    import torch

    def refuse(module, inputs, outputs):
        first = outputs[0] if isinstance(outputs, tuple) else outputs
        assert first.dtype != torch.float16, f"{type(module).__name__} gives float16, and the loss isn't scaled."

    with torch.nn.modules.module.register_module_forward_hook(refuse):
        model.fit(X, y)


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


def random_encoder(folder, family):
    """The folder of an encoder with random weights. It has the sizes of whisper-small, or of the family's base."""
    import torch
    import transformers

    sizes, extractor = {}, transformers.Wav2Vec2FeatureExtractor()
    if family == "whisper":
        sizes = {"d_model": 768, "encoder_layers": 12, "encoder_attention_heads": 12, "encoder_ffn_dim": 3072}
        sizes |= {"decoder_layers": 1, "decoder_attention_heads": 12}
        extractor = transformers.WhisperFeatureExtractor()
    torch.manual_seed(0)
    transformers.logging.disable_progress_bar()
    for part in (transformers.AutoModel.from_config(transformers.AutoConfig.for_model(family, **sizes)), extractor):
        part.save_pretrained(Path(folder, family))
    return str(Path(folder, family))


def count_failures(name, checks, setting):
    n_failed = 0
    for check in checks:
        try:
            check(*setting())
            print(f"  passed  {name} {check.__name__}", flush=True)
        except Exception as error:
            print(f"  FAILED  {name} {check.__name__}: {error!r}", flush=True)
            n_failed += 1
    return n_failed


EMBEDDING = "speech-embedding"
FAMILIES = ("whisper", "wav2vec2", "hubert", "wavlm")
EMBEDDING_CHECKS = (embeds_as_on_the_cpu, embeds_closely_in_bfloat16, embeds_alone_as_in_a_batch)
CHECKS = (
    agrees_with_the_cpu,
    learns_as_on_the_cpu,
    repeats_itself,
    ignores_the_tf32_setting,
    never_trains_in_float16,
    loads_without_a_gpu,
    shares_one_card_between_two_jobs,
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--encoder", help="a Whisper model's name or folder, in place of the random encoders")
    parser.add_argument("--small", action="store_true", help="leave the throughput out")
    options = parser.parse_args()

    import torch

    if options.device != "cpu" and not torch.cuda.is_available():
        sys.exit(f"torch {torch.__version__} finds no CUDA device, so nothing was checked.")
    print(
        f"torch {torch.__version__} on",
        "the CPU" if options.device == "cpu" else torch.cuda.get_device_name(options.device),
    )
    names = options.names or [*(name for name, _ in networks.find_networks()), EMBEDDING]
    network_names, encoders, n_failed = [name for name in names if name != EMBEDDING], [], 0
    for name in network_names:
        n_failed += count_failures(name, CHECKS, partial(networks.setting, name, 200, 15, options.device))
    with tempfile.TemporaryDirectory() as folder:
        if EMBEDDING in names:
            encoders = [options.encoder] if options.encoder else [random_encoder(folder, one) for one in FAMILIES]
        for encoder in encoders:
            setting = partial(embedding_setting, encoder, options.device)
            n_failed += count_failures(Path(encoder).name, EMBEDDING_CHECKS, setting)
        if not options.small:
            networks.run(network_names, options.device)
            if encoders:
                embedding.run(None, 1, encoders[0], options.device)
    sys.exit(n_failed > 0)
