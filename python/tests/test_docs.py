"""The examples in docs/python-peers.md give what the peers give."""

import re
from pathlib import Path

import numpy as np
import pytest

import potts

PAGE = (Path(__file__).parents[2] / "docs/python-peers.md").read_text(encoding="utf-8")
SHAPE, LABELS = (40, 50), 4


def examples(heading):
    return re.findall(r"```python\n(.*?)```", PAGE.split(f"## {heading}\n")[1].split("\n## ")[0], re.DOTALL)


def run(example, **peer):
    """Runs an example on noisy stripes, and returns its variables."""
    random = np.random.default_rng(1)
    truth = (np.indices(SHAPE).sum(0) // 12) % LABELS
    costs = 1 - np.eye(LABELS)[truth] + random.random((*SHAPE, LABELS)) * 2
    unary, nodes = np.int32(100 * costs), np.arange(truth.size).reshape(SHAPE)
    pairs = (nodes[:, :-1], nodes[:, 1:]), (nodes[:-1], nodes[1:]), (nodes[:-1, :-1], nodes[1:, 1:])
    edges = np.concatenate([np.column_stack([a.ravel(), b.ravel()]) for a, b in pairs]).astype(np.int32)
    names = {
        "cost0": 4 * costs[..., 0],
        "cost1": 4 * costs[..., 1],
        "edges": edges,
        "forward": random.random(len(edges)),
        "backward": 2 * random.random(len(edges)),
        "unary": unary,
        "node_costs": unary.reshape(-1, LABELS),
        "matrix": np.int32(np.minimum(abs(np.arange(LABELS) - np.arange(LABELS)[:, None]), 2)),
        "right": random.integers(10, 40, nodes[:, 1:].shape, np.int32),
        "down": random.integers(20, 50, nodes[1:].shape, np.int32),
        "weights": random.integers(5, 30, len(edges), np.int32),
        "probabilities": np.exp(-costs) / np.exp(-costs).sum(-1, keepdims=True),
        "image": np.uint8(random.integers(30, 220, (LABELS, 3))[truth] + random.integers(-9, 9, (*SHAPE, 3))),
    }
    names.update(peer, np=np, potts=potts)
    exec(example, names)  # noqa: S102
    assert len(np.unique(names["labels"])) > 1
    return names


@pytest.mark.parametrize("example", examples("PyMaxflow"), ids=["grid", "graph"])
def test_pymaxflow(example):
    found = run(example, maxflow=pytest.importorskip("maxflow"))
    assert found["solution"].energy == pytest.approx(found["energy"], rel=1e-12)
    assert np.array_equal(found["solution"].labels, found["labels"])


@pytest.mark.parametrize("example", examples("pygco"), ids=["grid", "graph"])
def test_gco(example):
    found = run(example, gco=pytest.importorskip("gco"))
    ours = found["solution"]
    ours_again = example.splitlines()[-1].replace('solver="expansion"', "fixed=labels.reshape(solution.labels.shape)")
    exec(ours_again, found)  # noqa: S102
    assert ours.energy == pytest.approx(found["solution"].energy, rel=1e-3)
    assert (ours.labels.ravel() == found["labels"]).mean() > 0.98


@pytest.mark.parametrize("example", examples("pydensecrf"), ids=["image"])
def test_pydensecrf(example):
    found = run(example, densecrf=pytest.importorskip("pydensecrf.densecrf"))
    assert (found["solution"].labels == found["labels"]).mean() > 0.99
