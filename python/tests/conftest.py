"""The tests need a potts program: that of the installed package, or the one that POTTS_PROGRAM names."""

import os

import numpy as np
import pytest

import potts

# It trains in a moment.
QUICK = {"classifiers": {"final": {"use": "logistic", "in": ["image"]}}}


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["POTTS_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


def scene(seed, shape=(24, 32)):
    """A noisy colour image of three classes, and its mask."""
    random = np.random.default_rng(seed)
    mask = np.zeros(shape, np.uint8)
    mask[..., 4 + seed % 3 : 14, 3:15], mask[..., 12:20, 18 + seed % 4 : 30] = 1, 2
    colours = np.array([[60, 60, 60], [200, 90, 60], [70, 110, 210]])
    return (colours[mask] + random.integers(-20, 20, (*shape, 3))).astype(np.uint8), mask


def scenes(count, **options):
    return tuple(map(list, zip(*(scene(seed, **options) for seed in range(count)), strict=True)))


@pytest.fixture(scope="session")
def model():
    return potts.train(*scenes(3), QUICK)
