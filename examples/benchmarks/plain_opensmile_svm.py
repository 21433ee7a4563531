"""The usual script, as a peer: openSMILE's IS09 and an SVM, leaving one EmoDB speaker out."""

import sys
from pathlib import Path

import opensmile
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

paths = sorted(Path(sys.argv[1]).rglob("*.wav"))
X = opensmile.Smile(opensmile.FeatureSet.IS09).process_files(list(map(str, paths))).to_numpy()
y, speakers = [path.name[5] for path in paths], [path.name[:2] for path in paths]
model = make_pipeline(StandardScaler(), SVC(C=10, class_weight="balanced"))
print(f"UAR {balanced_accuracy_score(y, cross_val_predict(model, X, y, groups=speakers, cv=LeaveOneGroupOut())):.3f}")
