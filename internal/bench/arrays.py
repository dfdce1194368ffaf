"""Times the Python package and its peers, from arrays to arrays, and prints a list of comparisons as JSON.

Usage: arrays.py GRIDS_FOLDER [MODEL IMAGES_FOLDER]. A peer that is not installed has no time.
"""

import contextlib
import json
import statistics
import sys
import time
from pathlib import Path

import numpy as np

import potts

TEMPERATURE = 100  # the shared grids' costs are in hundredths of a nat


def best(work, tries):
    """The least seconds of some tries, and the last result."""
    seconds = []
    for _ in range(tries):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def energy(labels, unary, right, down):
    labels = labels.reshape(unary.shape[:2]).astype(int)
    paid = (
        np.take_along_axis(unary, labels[..., None], 2),
        right[labels[:, 1:] != labels[:, :-1]],
        down[labels[1:] != labels[:-1]],
    )
    return sum(float(costs.sum(dtype=np.float64)) for costs in paid)


def pymaxflow(unary, right, down):
    import maxflow

    graph = maxflow.Graph[int](unary.size // 2, unary.size)
    nodes = graph.add_grid_nodes(unary.shape[:2])
    graph.add_grid_edges(nodes, np.pad(right, ((0, 0), (0, 1))), [[0, 0, 0], [0, 0, 1], [0, 0, 0]], symmetric=True)
    graph.add_grid_edges(nodes, np.pad(down, ((0, 1), (0, 0))), [[0, 0, 0], [0, 0, 0], [0, 1, 0]], symmetric=True)
    graph.add_grid_tedges(nodes, unary[..., 1], unary[..., 0])
    graph.maxflow()
    return graph.get_grid_segments(nodes)


def gco(unary, right, down, cycles):
    import gco

    unary, right, down = (costs.astype(np.int32) for costs in (unary, right, down))
    matrix = 1 - np.eye(unary.shape[2], dtype=np.int32)
    return gco.cut_grid_graph(unary, matrix, down, right, n_iter=cycles, algorithm="expansion")


def pydensecrf(unary, image):
    from pydensecrf.densecrf import DenseCRF2D

    height, width, labels = unary.shape
    crf = DenseCRF2D(width, height, labels)
    crf.setUnaryEnergy(np.ascontiguousarray(unary.reshape(-1, labels).T))
    crf.addPairwiseGaussian(sxy=3, compat=3)
    crf.addPairwiseBilateral(sxy=80, srgb=13, rgbim=image, compat=10)
    return np.array(crf.inference(5)).argmax(0).reshape(height, width)


def race(job, ours, peer, theirs, compare):
    row = {"Job": job, "Peer": peer, "Seconds": []}
    for threads in 1, 2:
        potts.configure(threads=threads)
        seconds, solution = best(ours, 6)
        row["Seconds"].append(seconds)
    with contextlib.suppress(ImportError):
        row["PeerSeconds"], labels = best(theirs, 3)
        row["Outcome"] = compare(solution.labels, labels)
    return row


def grid_races(path):
    grid = dict(np.load(path))
    costs = grid["unary"], grid["right"], grid["down"]

    def energies(ours, theirs):
        return f"energy {100 * (energy(ours, *costs) / energy(theirs, *costs) - 1):+.3f}%"

    def agreement(ours, theirs):
        return f"{100 * (ours == theirs).mean():.1f}% equal labels"

    def solve(solver, peer, theirs):
        return race(f"{path.stem}, {solver}", lambda: potts.solve(*costs, solver=solver), peer, theirs, energies)

    if grid["unary"].shape[2] == 2:
        yield solve("mincut", "PyMaxflow", lambda: pymaxflow(*costs))
        return
    yield solve("expansion", "gco", lambda: gco(*costs, cycles=-1))
    yield solve("expansion", "gco, two cycles", lambda: gco(*costs, cycles=2))
    dense = (grid["unary"] / TEMPERATURE).astype(np.float32), np.ascontiguousarray(grid["image"])
    yield race(
        f"{path.stem}, dense_crf", lambda: potts.dense_crf(*dense), "pydensecrf", lambda: pydensecrf(*dense), agreement
    )


def small_problems():
    """The median over many noisy discs of 32 × 32 nodes."""
    random = np.random.default_rng(1)
    radius = np.hypot(*np.ogrid[-16:16, -16:16])
    for labels, solver in (2, "auto"), (2, "mincut"), (4, "expansion"), (4, "auto"):
        truth = np.minimum(radius * labels / 20, labels - 1).astype(int)
        problems = 1 - np.eye(labels)[truth] + random.normal(0, 0.7, (300, 32, 32, labels))
        row = {"Job": f"32 × 32, {labels} labels, {solver}", "Seconds": []}
        for threads in 1, 2:
            potts.configure(threads=threads)
            seconds = [best(lambda: potts.solve(unary, 0.7, 0.7, solver=solver), 1)[0] for unary in problems]  # noqa: B023
            row["Seconds"].append(statistics.median(seconds))
        yield row


def predictions(model, folder):
    from PIL import Image

    model, images = potts.load(model), np.array([Image.open(path) for path in sorted(Path(folder).iterdir())])
    for job, work in {
        "predict, one array at a time": lambda: [model.predict(image) for image in images],
        "predict, a stack of arrays": lambda: model.predict(images),
    }.items():
        row = {"Job": job, "Seconds": []}
        for threads in 1, 2:
            potts.configure(threads=threads)
            row["Seconds"].append(best(work, 2)[0] / len(images))
        yield row


if __name__ == "__main__":
    rows = [row for path in sorted(Path(sys.argv[1]).glob("*.npz")) for row in grid_races(path)]
    print(json.dumps([*rows, *small_problems(), *(predictions(*sys.argv[2:]) if sys.argv[2:] else [])]))
