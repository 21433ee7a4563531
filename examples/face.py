"""Facial expression, with each branch and the penalty switched off in turn.

Usage: face.py [FOLDER] [--groups REGEX] [--epochs N]. FOLDER has a subfolder of pictures for each expression. Without
it the faces are synthetic line drawings, whose scores say nothing about real ones.
"""

import argparse

from sklaffect.datasets import load_folder, make_faces
from sklaffect.display import write_report
from sklaffect.model_selection import evaluate
from sklaffect.recipes import make_recipe

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", nargs="?")
parser.add_argument("--groups", help="finds the person in a file's name, such as '^[^_]+'")
parser.add_argument("--epochs", type=int, default=30)
options = parser.parse_args()

corpus = load_folder(options.folder, groups=options.groups) if options.folder else make_faces(random_state=0)
variants = {
    "both": {},
    "CNN alone": {"bilstm": False},
    "BiLSTM alone": {"cnn": False},
    "with the penalty": {"penalty": True},
}
models = {name: make_recipe("face") for name in variants}
for name, model in models.items():
    model[-1].set_params(max_epochs=options.epochs, **variants[name])

comparison = evaluate(models, corpus.data, corpus.target, groups=corpus.groups, cv=2)
print(comparison.scores.round(2))
write_report(comparison, "faces.html", title="Facial expression")
print("The whole report is in faces.html.")
