"""The personalised emotion recogniser of Jia, Zheng and Sun."""

from copy import deepcopy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from sklaffect._utils.fitting import fit_with_groups
from sklaffect._utils.messages import check_positive
from sklaffect.features import MFCC, MedianPitch, Spectrogram
from sklaffect.io import as_clips, object_array
from sklaffect.models._crnn import CRNNClassifier
from sklaffect.models._speaker_classes import SpeakerClasses
from sklaffect.models._speaker_cnn import SpeakerCNNClassifier
from sklaffect.preprocessing import SilenceTrimmer


def _fit_extractor(extractor: Any, clips: list[Any], y: Any) -> tuple[Any, np.ndarray]:
    """A fitted copy, or None for an extractor that learns nothing and so is used as it is, and its output."""
    if getattr(extractor, "treats_rows_alone", False):
        return None, extractor.transform(clips)
    extractor = clone(extractor)
    return extractor, extractor.fit_transform(clips, y)


class PersonalizedClassifier(ClassifierMixin, BaseEstimator):
    """Find each clip's class of voice, and let that class's own network name the emotion.

    `X` is recordings. In `fit`, the `speaker` and `sex` columns of a frame `X` help to form the classes. Prediction
    reads only the audio. A search reaches the parts' parameters, as in `classifier__lr`.

    Parameters
    ----------
    features : extractor of sequences, default=Spectrogram()
        What the emotion network reads. Put a `WaveletDenoiser` in its `preprocessor`.
    classifier : CRNNClassifier, default=CRNNClassifier()
    pitch : extractor, default=MedianPitch(preprocessor=SilenceTrimmer())
    speaker_classes : SpeakerClasses, default=SpeakerClasses()
    speaker_features : extractor of sequences, default=MFCC(rasta=True, deltas=2, preprocessor=SilenceTrimmer())
    speaker_model : SpeakerCNNClassifier, default=SpeakerCNNClassifier()
    embedding : bool, default=True
        Give the emotion network the speaker embedding as its side input.
    class_epochs : int, default=5
        How long each class's network is tuned from the shared one. With 0, all use the shared one.
    min_clips : int, default=50
        A class with fewer training clips uses the shared network.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    classifier_ : CRNNClassifier
        The shared network.
    class_models_ : dict of CRNNClassifier
        The networks of the speaker classes that have their own.
    speaker_classes_, speaker_model_
        The fitted parts. They are None without `embedding` and `class_epochs`, and the second is None where the
        voices make only one class.
    """

    reads_speakers = True  # the commands give such a model a frame
    speaker_classes_: Any
    speaker_model_: Any
    class_models_: dict[str, Any]

    def __init__(
        self,
        features: Any = None,
        classifier: Any = None,
        *,
        pitch: Any = None,
        speaker_classes: Any = None,
        speaker_features: Any = None,
        speaker_model: Any = None,
        embedding: bool = True,
        class_epochs: int = 5,
        min_clips: int = 50,
    ) -> None:
        # The defaults are built here, so that their parameters can be set too.
        self.features = Spectrogram() if features is None else features
        self.classifier = CRNNClassifier() if classifier is None else classifier
        self.pitch = MedianPitch(preprocessor=SilenceTrimmer()) if pitch is None else pitch
        self.speaker_classes = SpeakerClasses() if speaker_classes is None else speaker_classes
        usual = MFCC(rasta=True, deltas=2, preprocessor=SilenceTrimmer())
        self.speaker_features = usual if speaker_features is None else speaker_features
        self.speaker_model = SpeakerCNNClassifier() if speaker_model is None else speaker_model
        self.embedding = embedding
        self.class_epochs = class_epochs
        self.min_clips = min_clips

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Form the speaker classes, and train all the networks. `groups` stand in for a `speaker` column."""
        check_positive("class_epochs", self.class_epochs, whole=True, or_zero=True)
        check_positive("min_clips", self.min_clips, whole=True)
        clips, columns, y = as_clips(X), X if isinstance(X, pd.DataFrame) else {}, np.asarray(y)
        check_consistent_length(clips, y, speakers := columns.get("speaker", groups))
        self._features, inputs = _fit_extractor(self.features, clips, y)
        self.speaker_classes_ = self.speaker_model_ = None
        if self.embedding or self.class_epochs:
            voices = self._fit_voices(clips, speakers, columns.get("sex"))
            if self.embedding and self.speaker_model_ is not None:
                inputs = object_array(zip(inputs, self.speaker_model_.transform(voices), strict=True))
        self.classifier_ = fit_with_groups(clone(self.classifier), inputs, y, speakers)
        self.classes_, self.class_models_ = self.classifier_.classes_, {}
        if self.class_epochs and self.speaker_model_ is not None:
            self._tune_classes(inputs, y)
        return self

    def _tune_classes(self, inputs: np.ndarray, y: np.ndarray) -> None:
        for name in self.speaker_model_.classes_:
            rows = self.speaker_classes_.labels_ == name
            if rows.sum() >= self.min_clips and len(np.unique(y[rows])) > 1:
                network = deepcopy(self.classifier_)
                self.class_models_[name] = network.adapt(inputs[rows], y[rows], epochs=self.class_epochs)

    def _fit_voices(self, clips: list[Any], speakers: Any, sex: Any) -> np.ndarray:
        """Fit the speaker classes and their network, again if "other" splits. Returns the network's input."""
        classes = clone(self.speaker_classes).fit(clone(self.pitch).fit_transform(clips), speakers=speakers, sex=sex)
        self._speaker_features, voices = _fit_extractor(self.speaker_features, clips, classes.labels_)

        def train() -> Any:
            is_one = len(classes.shares_) < 2
            return None if is_one else fit_with_groups(clone(self.speaker_model), voices, classes.labels_, speakers)

        model, n_classes = train(), len(classes.shares_)
        # Where all voices are "other" there is no network yet, and their features' spread stands in for it.
        classes.split_other([one.std(axis=0) for one in voices] if model is None else model.transform(voices))
        self.speaker_classes_, self.speaker_model_ = classes, train() if len(classes.shares_) > n_classes else model
        return voices

    def _voices(self, clips: list[Any]) -> np.ndarray:
        return (self.speaker_features if self._speaker_features is None else self._speaker_features).transform(clips)

    def _route(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The emotion networks' input, and the class of each clip's network, or "" for the shared one."""
        check_is_fitted(self)
        clips = as_clips(X)
        inputs = (self.features if self._features is None else self._features).transform(clips)
        routes = np.full(len(clips), "", object)
        if self.classifier_.n_side_ or self.class_models_:
            voices = self._voices(clips)
            if self.classifier_.n_side_:
                inputs = object_array(zip(inputs, self.speaker_model_.transform(voices), strict=True))
            if self.class_models_:
                found = self.speaker_model_.predict(voices)
                routes = np.where(np.isin(found, list(self.class_models_)), found, routes)
        return inputs, routes

    def predict_speaker_class(self, X: Any) -> np.ndarray:
        """The class of each clip's voice."""
        check_is_fitted(self)
        if self.speaker_model_ is None:
            raise ValueError(
                "This model has no speaker network. Fit it with embedding or class_epochs, on several voices."
            )
        return self.speaker_model_.predict(self._voices(as_clips(X)))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities `(n_samples, n_classes)`, in the order of `classes_`."""
        inputs, routes = self._route(X)
        probabilities = np.empty((len(inputs), len(self.classes_)), np.float32)
        for name in np.unique(routes):
            model = self.class_models_.get(name, self.classifier_)
            probabilities[routes == name] = model.predict_proba(inputs[routes == name])
        return probabilities

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each clip or, for several labels, 1 for each that is likelier than not."""
        return self._decide(self.predict_proba(X))

    def _decide(self, probabilities: np.ndarray) -> np.ndarray:
        return self.classifier_._decide(probabilities)

    def adapt(self, X: Any, y: Any, **options: Any) -> Self:
        """Tune to one person, in place. The network that most of their clips go to is tuned, and then takes all clips.

        `options` are the `epochs` and `lr` of `CRNNClassifier.adapt`.
        """
        inputs, routes = self._route(X)
        usual = self.class_models_.get(pd.Series(routes).mode()[0], self.classifier_)
        self.classifier_, self.class_models_ = usual.adapt(inputs, y, **options), {}
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.one_d_array = tags.input_tags.string = tags.classifier_tags.multi_label = True
        return tags
