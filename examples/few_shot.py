"""Train on some words, enrol the others from one recording each, and recognise them from other speakers.

TABLE has the columns path, label and speaker. Without it, the words are synthetic.
"""

import argparse

import numpy as np

from sklaffect.datasets import load_table, make_spoken_words
from sklaffect.metrics import episodic_accuracy
from sklaffect.model_selection import ClassDisjointKFold
from sklaffect.recipes import enroll, make_recipe

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("table", nargs="?", metavar="TABLE")
parser.add_argument("--epochs", type=int, help="the default is 200 for a table, and else 4")
options = parser.parse_args()

corpus = load_table(options.table) if options.table else make_spoken_words(n_words=40, random_state=0)
train, test = next(ClassDisjointKFold(4, shuffle=True, random_state=0).split(corpus.data, corpus.target))
model = make_recipe("few-shot", fewshotclassifier__max_epochs=options.epochs or (200 if options.table else 4))
model.fit(corpus.data[train], corpus.target[train])

X, y, speakers = corpus.data[test], corpus.target[test], corpus.groups[test]
print("5-way 1-shot accuracy: {:.3f} ({:.3f} to {:.3f})".format(*episodic_accuracy(model, X, y, groups=speakers)))

words, firsts, codes = np.unique(y, return_index=True, return_inverse=True)
is_other_voice = speakers != speakers[firsts][codes]
dictionary = enroll(model, X[firsts], words, replace=True)
print(f"Among all {len(words)} new words: {dictionary.score(X[is_other_voice], y[is_other_voice]):.3f}")
