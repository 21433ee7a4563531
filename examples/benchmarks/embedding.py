"""SpeechEmbedding against the same Whisper encoder, called the usual way through transformers.

Usage: embedding.py [FOLDER] [--model NAME] [--every N] [--device cuda]. Both give the mean and deviation of every
layer, from files or else from synthetic speech, with no cache. The usual way pads each clip to 30 s.
"""

import argparse
from functools import partial

from harness import compare, inputs


def recordings(folder, every):
    from sklaffect.datasets import make_emotional_speech

    return (make_emotional_speech(random_state=0).data if folder is None else inputs(folder, "files"))[::every]


def ours(folder, every, model, device, mixed_precision):
    from sklaffect.features import SpeechEmbedding

    X, embedding = (
        recordings(folder, every),
        SpeechEmbedding(model, device=device, mixed_precision=mixed_precision, cache_size=0),
    )
    embedding.transform(X[:1])
    return lambda: embedding.transform(X).shape


def usual(folder, every, model, device):
    import soundfile
    import torch
    from transformers import AutoFeatureExtractor, AutoModel

    X, extractor = recordings(folder, every), AutoFeatureExtractor.from_pretrained(model)
    encoder = AutoModel.from_pretrained(model).encoder.to(device)

    @torch.no_grad()
    def embed(clip):
        waveform = soundfile.read(clip, dtype="float32")[0] if isinstance(clip, str) else clip
        mel = extractor(waveform, sampling_rate=16000, return_tensors="pt").input_features.to(device)
        frames = torch.cat(encoder(mel, output_hidden_states=True).hidden_states, 2)[0, : len(waveform) // 320]
        return torch.cat([frames.mean(0), frames.std(0)]).cpu()

    embed(X[0])
    return lambda: tuple(torch.stack([embed(clip) for clip in X]).shape)


def run(folder, every, model, device):
    arguments = folder, every, model, device
    contenders = {
        "sklaffect": partial(ours, *arguments, "auto"),
        "sklaffect in float32": partial(ours, *arguments, False),
        "transformers": partial(usual, *arguments),
    }
    assert len(set(compare(f"{model} on {device}: {len(recordings(folder, every))} clips", contenders, repeats=1))) == 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?")
    parser.add_argument("--model", default="openai/whisper-small")
    parser.add_argument("--every", type=int, default=1, help="take every Nth clip")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    run(options.folder, options.every, options.model, options.device)
