"""The accent recipe's UAR with each recurrent variant, on 5 stratified shuffled folds.

Usage: accent.py FOLDER [VARIANT ...]. FOLDER has a subfolder for each accent, and one recording for each speaker. A
variant is a value of `rnn`, or "paper".
"""

import sys
import time

from joblib import Parallel, delayed
from sklearn.model_selection import StratifiedKFold

from sklaffect.datasets import load_folder
from sklaffect.model_selection import evaluate
from sklaffect.recipes import make_recipe


def run(corpus, variant):
    model = make_recipe("accent", True) if variant == "paper" else make_recipe("accent", cnnrnnclassifier__rnn=variant)
    cv, start = StratifiedKFold(5, shuffle=True, random_state=0), time.perf_counter()
    result = evaluate(model, corpus.data, corpus.target, groups=corpus.data, cv=cv, scoring="balanced_accuracy")
    low, high = result.intervals["uar"]
    folds, seconds = result.fold_scores["balanced_accuracy"].round(3).tolist(), (time.perf_counter() - start) / 5
    print(f"{variant:<18}UAR {result.uar:.3f} ({low:.3f} to {high:.3f})  {seconds:.0f} s a fold  {folds}", flush=True)


if __name__ == "__main__":
    variants = sys.argv[2:] or ["bilstm", "lstm", "bigru", "bilstm-attention"]
    Parallel(-1)(delayed(run)(load_folder(sys.argv[1]), variant) for variant in variants)
