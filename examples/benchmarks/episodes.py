"""Few-shot training against easyfsl, and the memory of a large vocabulary. Usage: episodes.py [DEVICE]

It needs `pip install --no-deps easyfsl`. The inputs are synthetic pictures of 32 by 32, the size of the recipe's.
"""

import sys
from functools import partial
from importlib.util import find_spec
from unittest.mock import MagicMock

import numpy as np
from harness import compare

EPISODES = 50
SHAPES = [(30, 1, 2), (5, 1, 10), (10, 5, 10)]  # ways, shots and queries: the recipe's, and two of the paper's


def pictures(n_classes, n_each):
    X = np.random.default_rng(0).standard_normal((n_classes * n_each, 1, 32, 32), np.float32)
    return X, np.arange(len(X)) % n_classes


def ours(shape, device, **params):
    from sklaffect.models import FewShotClassifier

    (X, y), sizes = pictures(100, 15), dict(zip(("n_way", "k_shot", "n_query"), shape, strict=True))
    model = FewShotClassifier(max_epochs=1, episodes_per_epoch=2, device=device, **sizes, **params).fit(X, y)
    return lambda: len(model.set_params(episodes_per_epoch=EPISODES).fit(X, y).history[-1, "batches"])


def theirs(shape, device, n_threads):
    """The loop of easyfsl's tutorial, around our embedding."""
    # It imports torchvision for its own backbones, which aren't used here.
    sys.modules.update(dict.fromkeys(("torchvision", "torchvision.models", "torchvision.models.resnet"), MagicMock()))
    sys.modules["easyfsl.datasets"] = MagicMock()
    import torch
    from easyfsl.methods import PrototypicalNetworks
    from easyfsl.samplers import TaskSampler

    from sklaffect.nn import ConvolutionalEmbedding

    torch.utils.data.Sampler.__init__ = lambda self, data_source=None: None  # it passes what torch no longer takes
    torch.set_num_threads(n_threads)
    X, y = pictures(100, 15)

    class Pictures(torch.utils.data.Dataset):
        def __getitem__(self, row):
            return torch.from_numpy(X[row]), int(y[row])

        def get_labels(self):
            return y.tolist()

    sampler = TaskSampler(Pictures(), *shape, EPISODES)
    loader = torch.utils.data.DataLoader(Pictures(), batch_sampler=sampler, collate_fn=sampler.episodic_collate_fn)
    model = PrototypicalNetworks(ConvolutionalEmbedding(X.shape[1:])).to(device).train()
    optimizer = torch.optim.AdamW(model.parameters())

    def work():
        losses = []
        for support, support_labels, queries, labels, _ in loader:
            optimizer.zero_grad()
            model.process_support_set(support.to(device), support_labels.to(device))
            loss = torch.nn.functional.cross_entropy(model(queries.to(device)), labels.to(device))
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
        return len(losses)

    return work


def vocabulary(head, device):
    from sklaffect.datasets import make_spoken_words
    from sklaffect.recipes import enroll, make_recipe

    corpus, model = make_spoken_words(random_state=0), make_recipe("few-shot")
    model[-1].set_params(head=head, max_epochs=1, device=device)
    model.fit(corpus.data, corpus.target)
    clips = np.resize(corpus.data, 10_000)
    return lambda: enroll(model, clips[:1500], [f"w{k}" for k in range(1500)], True).predict_proba(clips).shape


def run(device):
    if find_spec("easyfsl") is None:
        print("\nSkipping few-shot training: its peer, easyfsl, is not installed.")
        return
    for shape in SHAPES:
        contenders = {
            "sklaffect": partial(ours, shape, device),
            "easyfsl, 1 thread": partial(theirs, shape, device, 1),
            "sklaffect in float32": partial(ours, shape, device, mixed_precision=False),
            "sklaffect, 2 threads": partial(ours, shape, device, n_threads=2),
            "easyfsl, 2 threads": partial(theirs, shape, device, 2),
        }
        title = "{} episodes of {} ways, {} shot(s) and {} queries".format(EPISODES, *shape)
        assert set(compare(f"{title} on {device}", contenders, 2)) == {EPISODES}


if __name__ == "__main__":
    run(device := sys.argv[1] if sys.argv[1:] else "cpu")
    heads = {head: partial(vocabulary, head, device) for head in ("prototypical", "relation")}
    assert set(compare("Enrolling 1,500 words and predicting 10,000 clips", heads, 1)) == {(10_000, 1500)}
