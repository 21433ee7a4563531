"""SVMRFE and SVMClassifier against scikit-learn on one core. Usage: svm.py EMODB_FOLDER"""

import sys
from functools import partial

from harness import compare, use_one_core


def table(source):
    """EmoDB's standardised IS09 features, or that many synthetic rows."""
    from sklearn.datasets import make_classification
    from sklearn.preprocessing import scale

    from sklaffect.datasets import load_emodb
    from sklaffect.features import IS09Features

    if isinstance(source, int):
        X, y = make_classification(source, 384, n_informative=40, n_redundant=150, n_classes=7, random_state=0)
        return scale(X), y
    corpus = load_emodb(source)
    return scale(IS09Features().transform(corpus.data).astype(float)), corpus.target


def our_selector(source, tol):
    from sklaffect.feature_selection import SVMRFE

    X, y = table(source)
    return lambda: SVMRFE(72, tol=tol).fit(X, y).support_


def their_selector(source, tol):
    from sklearn.feature_selection import RFE
    from sklearn.svm import SVC

    X, y = table(source)
    return lambda: RFE(SVC(kernel="linear", tol=tol), n_features_to_select=72).fit(X, y).support_


def our_classifier(source):
    from sklaffect.models import SVMClassifier

    X, y = table(source)
    return lambda: SVMClassifier().fit(X, y).predict_proba(X[:100])


def their_classifier(source, calibrated):
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.svm import SVC

    X, y = table(source)
    if calibrated:
        return lambda: CalibratedClassifierCV(SVC(), cv=3, ensemble=False).fit(X, y).predict_proba(X[:100])
    return lambda: SVC().fit(X, y).predict(X[:100])


if __name__ == "__main__":
    use_one_core()
    emodb = sys.argv[1]
    for tol in (1e-3, 1e-6):
        contenders = {"SVMRFE": partial(our_selector, emodb, tol), "RFE(SVC)": partial(their_selector, emodb, tol)}
        ours, theirs = compare(f"384 to 72 features on EmoDB, tol={tol}", contenders)
        print(f"  They share {(ours & theirs).sum()} of 72 features.")
    for source in (emodb, 5000):
        contenders = {
            "SVMClassifier": partial(our_classifier, source),
            "CalibratedClassifierCV(SVC)": partial(their_classifier, source, True),
            "SVC, with no probabilities": partial(their_classifier, source, False),
        }
        compare(f"A classifier on {'EmoDB' if source == emodb else f'{source} synthetic rows'}", contenders, 2)
