"""Train the personalised recogniser, and tune it to a new speaker from two of their clips an emotion.

TABLE has the columns path, label, speaker and, if known, sex. Without it, the speech is synthetic.
"""

import argparse

from sklaffect.datasets import load_table, make_emotional_speech
from sklaffect.recipes import adapt, make_recipe

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("table", nargs="?", metavar="TABLE")
parser.add_argument("--epochs", type=int, help="the default is 50 for a table, and else 8")
options = parser.parse_args()

frame = (load_table(options.table) if options.table else make_emotional_speech(random_state=0)).frame
is_new = frame["speaker"] == frame["speaker"].iloc[-1]
model = make_recipe("emotion-personalized")
model[-1].set_params(classifier__max_epochs=options.epochs or (50 if options.table else 8), class_epochs=5)
model.fit(frame[~is_new], frame["label"][~is_new])
print(model[-1].speaker_classes_.shares_.round(2).to_string())

few = frame[is_new].groupby("label").head(2)
others, tuned = frame[is_new].drop(few.index), adapt(model, few, few["label"])
print("The new speaker's class:", max(routes := list(model[-1].predict_speaker_class(few)), key=routes.count))
print(f"Accuracy on their other clips: {model.score(others, others['label']):.2f}", end=", ")
print(f"and {tuned.score(others, others['label']):.2f} after adapting")
