"""Emotion over time: the paper's ablation as one grid search, and a timeline for a speaker that it didn't see.

DATA is a table for `load_traces`, or RECOLA's folder. Without it, the recordings are synthetic.
"""

import argparse
from pathlib import Path

import pandas as pd
from sklearn.model_selection import GridSearchCV, GroupKFold

from sklaffect.datasets import load_recola, load_traces, make_continuous_emotion
from sklaffect.display import TimelineDisplay
from sklaffect.recipes import make_recipe

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", nargs="?", type=Path, metavar="DATA")
parser.add_argument("--epochs", type=int, default=50)
options = parser.parse_args()

if options.data is None:
    corpus = make_continuous_emotion(random_state=0)
else:
    corpus = (load_recola if options.data.is_dir() else load_traces)(options.data)
model = make_recipe("emotion-continuous", step=corpus.step)
network = model[-1].set_params(max_epochs=options.epochs, target_names=corpus.target_names)

# The extractor learns nothing, so it can run once, outside the folds.
X, is_new = model[0].transform(corpus.data), corpus.groups == corpus.groups[-1]
search = GridSearchCV(network, {"attention": [False, True], "label_context": [False, "paper", True]}, cv=GroupKFold(3))
search.fit(X[~is_new], corpus.target[~is_new], groups=corpus.groups[~is_new])
print(pd.DataFrame(search.cv_results_["params"]).assign(ccc=search.cv_results_["mean_test_score"].round(3)))

shown = TimelineDisplay.from_estimator(search, X[-1], corpus.target[-1], title=f"New speaker {corpus.groups[-1]}")
shown.figure_.savefig("timeline.png")
print(f"The raters' delay is about {search.best_estimator_.delay_} s. The plot is timeline.png.")
