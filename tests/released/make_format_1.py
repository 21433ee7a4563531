"""Wrote `format-1/`, when it was run with sklaffect at commit 4f40aba. Later code must not write that folder again.

It saves a tiny model of every recipe, trained on synthetic data, with its inputs and outputs.
"""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import torch
import transformers
from sklearn.pipeline import make_pipeline

import sklaffect
from sklaffect import features
from sklaffect.datasets import make_continuous_emotion, make_emotional_speech, make_faces, make_spoken_words
from sklaffect.models import SVMClassifier
from sklaffect.preprocessing import Augmenter
from sklaffect.recipes import make_recipe

FOLDER = Path(__file__).parent / "format-1"


def save_encoder(folder):
    sizes = {"d_model": 8, "encoder_layers": 4, "encoder_ffn_dim": 8, "encoder_attention_heads": 2, "init_std": 0.3}
    sizes |= {"decoder_layers": 0, "max_target_positions": 2, "vocab_size": 4}
    tokens = dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id", "decoder_start_token_id"), 0)
    torch.manual_seed(0)
    config = transformers.WhisperConfig(**sizes, **tokens, begin_suppress_tokens=None)
    transformers.WhisperModel(config).save_pretrained(folder)
    transformers.WhisperFeatureExtractor().save_pretrained(folder)


def within(step, **params):
    return {f"{step}__{name}": value for name, value in params.items()}


def models(encoder):
    """Each file's name, its model and its training corpus."""
    speech = make_emotional_speech(n_speakers=2, n_repeats=2, random_state=0)
    streams = make_continuous_emotion(n_speakers=3, duration=12, random_state=0)
    words = make_spoken_words(n_words=5, n_speakers=2, random_state=0)
    faces = make_faces(2, 2, random_state=0)
    pretrained = {"model": encoder, "speechembedding__mixed_precision": False}
    context = within("hierarchicalcontextregressor", max_epochs=3, hidden_size=4, dense_size=4)
    episodes = within("fewshotclassifier", max_epochs=2, episodes_per_epoch=3, mixed_precision=False)
    accent = within("cnnrnnclassifier", max_epochs=3, channels=(4, 4), hidden_size=4)
    personal = within("classifier", max_epochs=3, channels=(4, 4), hidden_size=4)
    personal |= within("speaker_model", max_epochs=2, channels=(4, 4, 4, 4), embedding_size=4)
    routed = personal | {"embedding": True, "class_epochs": 1, "min_clips": 4}
    face = within("multiscalecnnbilstmclassifier", max_epochs=3, width=0.02, mixed_precision=False)
    small = within("fewshotclassifier", module__channels=(4, 4, 4, 4))
    for name, recipe, params, corpus in [
        ("emotion-svm", "emotion-svm", {}, speech),
        ("accent", "accent", accent, speech),
        ("emotion-personalized", "emotion-personalized", within("personalizedclassifier", **personal), speech),
        ("emotion-personalized-routed", "emotion-personalized", within("personalizedclassifier", **routed), speech),
        ("emotion-continuous", "emotion-continuous", context | {"hierarchicalcontextregressor__adapt": 60.0}, streams),
        ("few-shot", "few-shot", episodes | small, words),
        ("face", "face", face, faces),
        ("speech-pretrained", "speech-pretrained", pretrained, speech),
        ("continuous-pretrained", "continuous-pretrained", pretrained | context, streams),
        ("few-shot-pretrained", "few-shot-pretrained", pretrained | episodes, words),
    ]:
        yield name, make_recipe(recipe, **params), corpus
    pooled = features.Functionals(["amean", "stddev"])
    yield "augmented", make_pipeline(Augmenter(random_state=0), features.MFCC(), pooled, SVMClassifier()), speech


def extractors(encoder):
    pooled = make_pipeline(features.MFCC(), features.Functionals(percentiles=[50]))
    return {
        "IS09Features": features.IS09Features(),
        "SlidingIS09Features": features.SlidingIS09Features(),
        "MFCC": features.MFCC(deltas=2, rasta=True),
        "Spectrogram": features.Spectrogram(),
        "MedianPitch": features.MedianPitch(),
        "AudioUnion": features.AudioUnion([("cepstra", pooled)]),
        "SpeechEmbedding": features.SpeechEmbedding(encoder, mixed_precision=False),
        "ImagePixels": features.ImagePixels(),
    }


def pinned_values(extractor, inputs):
    """The shape of the first input's features, and twelve of them."""
    found = extractor.transform(inputs["faces" if extractor.media == "image" else "clips"][:1])[0]
    return {"shape": list(found.shape), "values": found.ravel()[np.linspace(0, found.size - 1, 12, dtype=int)].tolist()}


def outputs(model, inputs):
    X = inputs["faces" if "facecropper" in model.named_steps else "clips"]
    if hasattr(model, "predict_proba"):
        return {"labels": model.predict(X).tolist(), "numbers": model.predict_proba(X).tolist()}
    return {"numbers": np.stack(model.predict(X))[:, ::8].tolist()}


if __name__ == "__main__":
    FOLDER.mkdir()
    clips = make_emotional_speech(n_speakers=1, n_repeats=1, random_state=1).data[1:]
    inputs = {
        "clips": np.array([np.round(np.resize(clip, 20000) * 2**15) for clip in clips], np.int16),
        "faces": make_faces(1, 1, random_state=1).data,
    }
    np.savez_compressed(FOLDER / "inputs.npz", **inputs)
    expected = {"models": {}}
    with tempfile.TemporaryDirectory() as encoder:
        save_encoder(encoder)
        shutil.copytree(encoder, FOLDER / "encoder")
        for name, model, corpus in models(encoder):
            sklaffect.save(model.fit(corpus.data, corpus.target), FOLDER / f"{name}.skops")
            expected["models"][name] = outputs(model, inputs)
        expected["features"] = {name: pinned_values(one, inputs) for name, one in extractors(encoder).items()}
    (FOLDER / "expected.json").write_text(json.dumps(expected) + "\n")
