"""Times scikit-learn's forest as it refits on strokes and predicts a view, whose scikit-image features it already has."""

import json
import sys
import time

import numpy as np
from PIL import Image
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier

UNLABELLED = 255

view = np.atleast_3d(np.asarray(Image.open(sys.argv[1])))
features = multiscale_basic_features(view, channel_axis=-1, sigma_min=1, sigma_max=16)
rows = np.ascontiguousarray(features.reshape(-1, features.shape[-1]), dtype=np.float32)


def answer(labels: np.ndarray) -> float:
    start = time.perf_counter()
    painted = labels != UNLABELLED
    forest = RandomForestClassifier(100, min_samples_leaf=2, n_jobs=-1, random_state=0)
    forest.fit(rows[painted], labels[painted]).predict(rows)
    return time.perf_counter() - start


strokes = [np.asarray(Image.open(path)).ravel() for path in sys.argv[2:]]
print(json.dumps([min(answer(labels) for _ in range(2)) for labels in strokes]))
