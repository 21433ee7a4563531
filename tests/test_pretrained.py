import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import soundfile
import torch
from encoders import save_encoder
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.covariance import ShrunkCovariance
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.preprocessing import scale

import sklaffect
from sklaffect._utils.clock import count_rows
from sklaffect.base._cache import ProcessCache
from sklaffect.datasets import load_table
from sklaffect.exceptions import AudioError, EncoderError, MissingExtraError
from sklaffect.features import SpeechEmbedding
from sklaffect.features._pretrained import source
from sklaffect.model_selection import evaluate
from sklaffect.models import DiscriminantClassifier
from sklaffect.preprocessing import SpeechDetector, WithinClassWhitener
from sklaffect.recipes import make_recipe

EXACT = {"mixed_precision": False, "cache_size": 0}


@pytest.fixture
def embedded(monkeypatch):
    """The lengths of the waveforms that reach an encoder, from an empty cache."""
    lengths, embed = [], SpeechEmbedding._embed
    monkeypatch.setattr(ProcessCache, "_results", type(ProcessCache._results)())
    monkeypatch.setattr(ProcessCache, "_n_bytes", 0)
    monkeypatch.setattr(SpeechEmbedding, "_embed", lambda self, w: lengths.extend(map(len, w)) or embed(self, w))
    return lengths


def test_no_compiled_layers_are_fetched_from_the_hub(encoder):
    assert SpeechEmbedding(encoder)._encoder().model.use_kernels is False


def test_utterances_are_encoded_apart_and_fragments_together(encoder):
    first, second = np.random.default_rng(0).normal(size=(2, 24000)).astype(np.float32) / 10
    silence = np.zeros(16000, np.float32)
    embed = SpeechEmbedding(encoder, pooling="mean", split_pause=0.7, mixed_precision=False).transform
    two, broken = np.concatenate([first, silence, second]), np.concatenate([first[:8000], silence, first[8000:]])
    np.testing.assert_allclose(embed([two])[0], embed([first, second]).mean(axis=0), atol=1e-4)
    np.testing.assert_allclose(embed([broken]), embed([first]), atol=1e-4)


def test_the_recipe_hears_a_repeated_sentence_as_the_sentence(encoder, corpus):
    features = make_recipe("speech-pretrained", model=encoder)[0]
    clips = [np.tile(SpeechDetector().transform([clip])[0][0], 2) for clip in corpus.data[:6]]
    once = features.transform(clips)
    twice = [np.concatenate([clip, np.zeros(20800, np.float32), clip]) for clip in clips]
    apart, joined = (
        np.linalg.norm(features.set_params(split_pause=pause).transform(twice) - once) for pause in (0.7, None)
    )
    assert apart < joined / 2


def pooled(layers):
    frames = torch.cat([layer[0] for layer in layers], 1).detach()
    return torch.cat([frames.mean(0), frames.std(0, correction=0)]).numpy()


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("wav2vec2", {}),
        ("wav2vec2", {"do_stable_layer_norm": True, "feat_extract_norm": "layer"}),
        ("hubert", {}),
        ("wavlm", {}),
    ],
)
def test_layers_are_those_of_transformers_on_each_clip_alone(family, options, corpus, tmp_path):
    model, extractor = save_encoder(tmp_path, family, **options)
    clips = [corpus.data[0][:9000], corpus.data[1][:9900], corpus.data[2][:400]]
    inputs = [extractor(clip, sampling_rate=16000, return_tensors="pt") for clip in clips]
    outputs = [model(**one, output_hidden_states=True) for one in inputs]
    for layers in ([0, 1, 2, 3, 4], [2]):
        expected = [pooled([[*one.hidden_states[:4], one.last_hidden_state][k] for k in layers]) for one in outputs]
        np.testing.assert_allclose(
            SpeechEmbedding(tmp_path, layers=layers, **EXACT).transform(clips), expected, atol=2e-4
        )


def test_whisper_is_that_of_transformers_with_a_window_of_the_clips_length(speech, tmp_path):
    model, extractor = save_encoder(tmp_path, max_source_positions=25)
    mel = extractor(speech[:8000], sampling_rate=16000, max_length=8000, return_tensors="pt").input_features
    states = model.encoder(mel, output_hidden_states=True).hidden_states
    for layers, numbers in (("all", range(5)), (0.5, [2]), ([-1, 0], [0, 4])):
        embedding = SpeechEmbedding(tmp_path, layers=layers, **EXACT)
        np.testing.assert_allclose(
            embedding.transform([speech[:8000]])[0], pooled([states[k] for k in numbers]), atol=2e-4
        )
        assert len(embedding._encoder().model.encoder.layers) == max(numbers)
    frames = SpeechEmbedding(tmp_path, layers=2, step=0.02, **EXACT).transform([speech[:8000]])[0]
    np.testing.assert_allclose(frames, states[2][0, [*range(25), 24]].detach(), atol=2e-4)
    weights = speech[:8000].reshape(25, 320).std(axis=1) ** 0.5
    found = SpeechEmbedding(tmp_path, layers=2, pooling="weighted", **EXACT).transform([speech[:8000]])[0]
    np.testing.assert_allclose(found, np.average(frames[:25], 0, weights), atol=2e-4)


@settings(max_examples=12)
@given(
    st.lists(st.integers(400, 20000), min_size=2, max_size=5), st.sampled_from([None, 0.01, 0.04, 0.25]), st.booleans()
)
def test_a_batch_changes_nothing_and_rows_are_on_the_clock(encoder, lengths, step, mixed):
    clips = [np.random.default_rng(n).normal(0, 0.1, n) for n in (*lengths, lengths[0] + 1)]
    embedding = SpeechEmbedding(encoder, step=step, padding=(0.1, 0.2), mixed_precision=mixed, cache_size=0)
    for clip, together in zip(clips, embedding.transform(clips), strict=True):
        np.testing.assert_allclose(embedding.transform([clip])[0], together, atol=0.03 if mixed else 1e-4)
        assert step is None or len(together) == count_rows(len(clip) / 16000, step)


def test_a_long_recording_is_its_pieces(encoder):
    waveform = np.random.default_rng(0).normal(0, 0.1, 32 * 16000)
    for options, join in (
        ({"pooling": "mean"}, lambda a, b: (a + b) / 2),
        ({"step": 0.02}, lambda a, b: [*a[:-1], *b]),
    ):
        whole, *halves = SpeechEmbedding(encoder, layers=1, **options, **EXACT).transform(
            [waveform, *np.split(waveform, 2)]
        )
        np.testing.assert_allclose(whole, join(*halves), atol=1e-4)


def test_a_search_embeds_each_file_once(encoder, corpus_folder, embedded):
    corpus, model = load_table(corpus_folder / "table.csv"), make_recipe("speech-pretrained", model=encoder)
    scores = cross_val_score(model, corpus.data, corpus.target, groups=corpus.groups, cv=GroupKFold(3))
    GridSearchCV(model, {"discriminantclassifier__alpha": [0.1, 1]}, cv=2).fit(corpus.data, corpus.target)
    assert len(embedded) == len(corpus.data) * (1 + model.n_copies) and scores.mean() > 0.6


def test_the_caches_are_bounded_and_notice_changes(encoder, speech, tmp_path, embedded):
    paths = [tmp_path / f"{number}.wav" for number in range(4)]
    for number, path in enumerate(paths):
        soundfile.write(path, speech[: 4000 + number], 16000)
    small = SpeechEmbedding(encoder, cache_size=2 * 1280e-9)  # two rows
    small.transform(paths)[:] = 0
    assert small.transform(paths[2:]).any() and len(embedded) == 4
    soundfile.write(paths[3], speech[:5000], 16000)
    small.transform([paths[0], paths[3]])
    assert embedded[4:] == [4000, 5000]

    (mine := tmp_path / "cache/notes.npy").parent.mkdir()
    mine.write_bytes(bytes(9999))
    for _ in range(2):
        SpeechEmbedding(encoder, cache_size=0, memory=mine.parent).fit_transform(paths)
    assert len(embedded) == 10
    SpeechEmbedding(encoder, layers=1, cache_size=0, memory=mine.parent, memory_limit=3e-6).transform(paths)
    assert 1500 < sum(entry.stat().st_size for entry in mine.parent.glob("*/*")) <= 3000 and mine.exists()


def test_a_saved_model_is_small_and_keeps_to_its_revision(encoder, corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(encoder, "copy")
    model = make_recipe("speech-pretrained", model="copy").fit(corpus.data[:32], corpus.target[:32])
    sklaffect.save(model, tmp_path / "model")
    assert (tmp_path / "model").stat().st_size < (encoder / "model.safetensors").stat().st_size / 20
    monkeypatch.chdir(encoder)
    loaded = sklaffect.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(corpus.data[:4]), model.predict_proba(corpus.data[:4]))
    save_encoder(tmp_path / "copy", seed=1)
    with pytest.raises(EncoderError, match=f"{model[0].revision_} is needed"):
        loaded.predict(corpus.data[:1])
    assert len(loaded.set_params(speechembedding__model=encoder).predict(corpus.data[:1])) == 1


def test_a_models_own_code_is_never_run(encoder, speech, tmp_path):
    shutil.copytree(encoder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for name, kinds in (("config", ("AutoConfig", "AutoModel")), ("preprocessor_config", ("AutoFeatureExtractor",))):
        file = tmp_path / f"{name}.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | {"auto_map": dict.fromkeys(kinds, "custom.Own")}))
    assert SpeechEmbedding(tmp_path).transform([speech]).shape == (1, 320)
    assert not (tmp_path / "ran").exists()


def test_errors_give_the_remedy(encoder, speech, tmp_path, monkeypatch):
    with pytest.raises(AudioError, match=r"(?s)2 recordings.*X\[0\].*minimum.*missing.wav"):
        SpeechEmbedding(encoder).transform([speech[:100], speech, "missing.wav"])
    with pytest.raises(ValueError, match="numbers from 0 to 4"):
        SpeechEmbedding(encoder, layers=5).fit(None)
    with pytest.raises(EncoderError, match="no folder"):
        SpeechEmbedding(tmp_path / "absent").fit(None)
    shutil.copytree(encoder, tmp_path, dirs_exist_ok=True)
    config = json.loads((tmp_path / "config.json").read_text())
    for change, message in (({"encoder_layers": 5}, "lacks the weights"), ({"model_type": "bert"}, "Give a Whisper")):
        (tmp_path / "config.json").write_text(json.dumps(config | change))
        with pytest.raises(EncoderError, match=message):
            SpeechEmbedding(tmp_path).transform([speech])
    monkeypatch.setattr(source, "find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r"pip install 'sklaffect\[pretrained\]'"):
        SpeechEmbedding().fit(None)


def test_a_name_gives_the_hubs_commit_or_the_remedy(encoder, tmp_path, monkeypatch):
    import huggingface_hub

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_ETAG_TIMEOUT", 10)  # whatever the environment asks for
    config, commit = (encoder / "config.json").read_bytes(), "1f" * 20

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if self.path == "/some/encoder/resolve/main/config.json" else 404)
            for header in {"X-Repo-Commit": commit, "ETag": '"1"', "Content-Length": len(config)}.items():
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(config)

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        local = {"endpoint": f"http://127.0.0.1:{server.server_port}", "cache_dir": tmp_path}
        download = huggingface_hub.hf_hub_download
        monkeypatch.setattr(
            huggingface_hub, "hf_hub_download", lambda *args, **kwargs: download(*args, **kwargs | local)
        )
        assert SpeechEmbedding("some/encoder").fit(None).revision_ == commit
        huggingface_hub.hf_hub_download("some/encoder", "config.json", local_dir=tmp_path / "copy")
        assert SpeechEmbedding(tmp_path / "copy", revision=commit).fit(None).get_feature_names_out().size == 320
        with pytest.raises(EncoderError, match="hf download"):
            SpeechEmbedding("some/other").fit(None)
        server.shutdown()


def test_the_other_recipes_learn(encoder, streams, words, corpus):
    # Random weights hear little but loudness, so they get to keep that.
    model = make_recipe(
        "continuous-pretrained", model=encoder, speechembedding__preprocessor__levelnormalizer__window=None
    )
    arousal = [trace[:, 0] for trace in streams.target]
    assert evaluate(model, streams.data, arousal, groups=streams.groups, cv=3).ccc > 0.3
    model = make_recipe("few-shot-pretrained", model=encoder)
    assert evaluate(model, words.data, words.target, groups=words.groups, cv=2).accuracy > 0.4
    model, is_angry = (
        make_recipe("speech-pretrained", model=encoder, task="regression"),
        1.5 * (corpus.target == "angry"),
    )
    predictions = evaluate(model, corpus.data, is_angry, groups=corpus.groups, cv=2).predictions
    assert predictions["rated"].corr(predictions["predicted"]) > 0.5


@pytest.mark.parametrize("n_features", [12, 200])
def test_the_discriminant_is_scikit_learns(n_features):
    X, y = make_classification(90, n_features, n_informative=5, n_classes=3, flip_y=0, random_state=0)
    X, model = scale(X), DiscriminantClassifier(alpha=0.7).fit(scale(X), y)
    within = sum(np.cov(X[y == k].T, bias=True) for k in range(3)) / 3
    ridge = 0.7 * n_features / 90
    share = ridge / (ridge + np.trace(within) / n_features)
    reference = LinearDiscriminantAnalysis("lsqr", covariance_estimator=ShrunkCovariance(shrinkage=share)).fit(X, y)
    np.testing.assert_allclose(model.coef_, reference.coef_ * (1 - share), atol=1e-9)
    np.testing.assert_allclose(model.intercept_, (reference.intercept_ - np.log(1 / 3)) * (1 - share), atol=1e-9)


def test_whitening_gives_mahalanobis_distances():
    X, y = make_classification(60, 8, n_informative=4, n_classes=3, random_state=0)
    Z = scale(X)
    scatter = sum(np.cov(Z[y == k].T) * ((y == k).sum() - 1) for k in range(3))
    whitened = WithinClassWhitener(alpha=0.5).fit_transform(X, y)
    np.testing.assert_allclose(whitened @ whitened.T, Z @ np.linalg.solve(scatter / 4 + np.eye(8), Z.T), atol=1e-4)
