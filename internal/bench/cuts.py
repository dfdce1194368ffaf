"""Times mincut beside PyMaxflow on a volume and on general graphs, and prints a list of comparisons as JSON.

Usage: cuts.py DATA_FOLDER. It needs nibabel and SciPy.
"""

import json
import sys
from pathlib import Path

import nibabel
import numpy as np
from arrays import race
from scipy import ndimage, spatial

import potts

SIDE = 200


def standardised(values):
    return (values - values.mean()) / values.std()


def two_labels(evidence):
    return np.stack([np.maximum(evidence, 0), np.maximum(-evidence, 0)], -1).astype(np.int32)


def mosaic(folder):
    """A cube of MRI scans, side by side."""
    scans = (standardised(nibabel.load(path).get_fdata()) for path in sorted(folder.glob("*.nii.gz")))
    blocks = [np.pad(scan, (0, 30), "reflect")[:34, :50, :34] for scan in scans]
    chosen = np.arange(6 * 4 * 6).reshape(6, 4, 6) % len(blocks)
    return np.block([[[blocks[i] for i in row] for row in layer] for layer in chosen])[:SIDE, :SIDE, :SIDE]


def volume_race(volume):
    """Bright tissue against dark, with edges that follow the contrast."""
    unary, steps = two_labels(100 * standardised(volume)), [np.diff(volume, axis=axis) ** 2 for axis in range(3)]
    spread = 2 * np.mean([step.mean() for step in steps])
    weights = [(5 + 100 * np.exp(-step / spread)).astype(np.int32) for step in steps]
    back, down, right = weights

    def theirs():
        import maxflow

        graph = maxflow.Graph[int](volume.size, 3 * volume.size)
        nodes = graph.add_grid_nodes(volume.shape)
        for axis, step in enumerate(np.eye(3, dtype=int)):
            structure = np.zeros((3, 3, 3))
            structure[tuple(1 + step)] = 1
            graph.add_grid_edges(nodes, np.pad(weights[axis], [(0, s) for s in step]), structure, symmetric=True)
        graph.add_grid_tedges(nodes, unary[..., 1], unary[..., 0])
        graph.maxflow()
        return graph.get_grid_segments(nodes)

    def energy(labels):
        cut = (weight[np.diff(labels, axis=axis) != 0].sum() for axis, weight in enumerate(weights))
        return np.where(labels, unary[..., 1], unary[..., 0]).sum() + sum(cut)

    def ours():
        return potts.solve(unary, right, down, back=back, solver="mincut")

    return race(f"{SIDE}³ of MRI scans", ours, "PyMaxflow", theirs, lambda a, b: f"energy {energy(a) - energy(b):+}")


def graph_race(job, points, random):
    """Each point is joined to its five nearest, and has noisy evidence that comes in patches."""
    nearest = spatial.KDTree(points).query(points, 6)[1]
    edges = np.unique(np.sort(np.stack([nearest[:, :1].repeat(5), nearest[:, 1:].ravel()], 1)), axis=0)
    patches = standardised(ndimage.gaussian_filter(random.standard_normal((500, 500)), 8))
    unary = two_labels(40 * patches[tuple((500 * points).astype(int).T)] + random.normal(0, 60, len(points)))
    weights = random.integers(20, 100, len(edges))

    def theirs():
        import maxflow

        graph = maxflow.Graph[int](len(points), len(edges))
        nodes = graph.add_nodes(len(points))
        graph.add_edges(edges[:, 0], edges[:, 1], weights, weights)
        graph.add_grid_tedges(nodes, unary[:, 1], unary[:, 0])
        graph.maxflow()
        return graph.get_grid_segments(nodes)

    def energy(labels):
        return np.where(labels, unary[:, 1], unary[:, 0]).sum() + weights[labels[edges[:, 0]] != labels[edges[:, 1]]].sum()

    def ours():
        return potts.solve(unary, edges=edges, weights=weights, solver="mincut")

    return race(job, ours, "PyMaxflow", theirs, lambda a, b: f"energy {energy(a) - energy(b):+}")


def main(data):
    random = np.random.default_rng(1)
    points = random.random((200_000, 2))
    in_rows = points[np.lexsort((points[:, 0], (400 * points[:, 1]).astype(int)))]
    rows = [
        volume_race(mosaic(Path(data) / "hippocampus/images")),
        graph_race("200,000 points, numbered row by row", in_rows, random),
        graph_race("200,000 points, numbered at random", points, random),
    ]
    print(json.dumps(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
