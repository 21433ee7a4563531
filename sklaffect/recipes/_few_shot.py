"""New words from one recording, by comparing spectrograms' embeddings."""

from sklearn.pipeline import Pipeline, make_pipeline

from sklaffect.features import Spectrogram
from sklaffect.models import FewShotClassifier
from sklaffect.preprocessing import RandomWarp
from sklaffect.recipes._parts import speech_alone, trained_in_rooms


def few_shot(paper: bool = False) -> Pipeline:
    """One word for each recording. `paper` gives its relation network, with the usual choices where it is silent."""
    if paper:
        network = FewShotClassifier(
            head="relation",
            n_way=5,
            n_query=10,
            normalize=False,
            criterion="paper",
            lr=1e-3,
            lr_schedule="constant",
            max_epochs=200,
            optimizer__weight_decay=0,
            module__channels=(64, 64, 64, 64),
            module__depth=1,
            module__size=None,
            random_state=0,
        )
        return make_pipeline(Spectrogram(None, size=(None, 32)), network)
    # 40 dB keeps the weak consonants at a word's ends.
    features = Spectrogram(32, preprocessor=speech_alone(top_db=40, noise_db=40))
    network = FewShotClassifier(augment=RandomWarp(), max_epochs=200, optimizer__weight_decay=0.2, random_state=0)
    # With a copy of every recording of a large vocabulary, it tells close words apart less well.
    return trained_in_rooms(features, network, n_copies=1, max_copied=750)
