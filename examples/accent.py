"""Choose among the four published variants of the accent network, and score the choice on other speakers.

Usage: accent.py TABLE, for a table with the columns path, label and speaker. With no table, it runs on synthetic
speech, whose classes are emotions and whose scores say nothing about real accents.
"""

import sys
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.metrics import classification_report
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold

from sklaffect.datasets import load_table, make_emotional_speech
from sklaffect.recipes import make_recipe

if len(sys.argv) > 1:
    corpus = load_table(sys.argv[1], target="label", groups="speaker")
else:
    print("No table was given, so this is synthetic speech.\n")
    corpus = make_emotional_speech(n_repeats=3, random_state=0)
X, y, speakers = corpus.data, corpus.target, corpus.groups

# A quarter of the speakers take no part in the search, whose best score is optimistic.
train, test = next(StratifiedGroupKFold(4, shuffle=True, random_state=0).split(X, y, speakers))
grid = {"cnnrnnclassifier__rnn": ["lstm", "bilstm", "bigru", "bilstm-attention"]}
cache = TemporaryDirectory()  # so that the fits share each recording's features
model = make_recipe("accent", mfcc__memory=cache.name)
search = GridSearchCV(model, grid, cv=StratifiedGroupKFold(3), scoring="balanced_accuracy", n_jobs=-1)
search.fit(X[train], y[train], groups=speakers[train])

print("UAR in the search:")
print(pd.Series(search.cv_results_["mean_test_score"], *grid.values()).round(3).to_string())
print(f"\n{search.best_estimator_[-1].rnn} on {len(set(speakers[test]))} other speakers:")
print(classification_report(y[test], search.predict(X[test]), digits=3, zero_division=0))
cache.cleanup()
