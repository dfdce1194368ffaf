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


def distinct(pairs):
    pairs = np.sort(pairs).astype(np.int64)
    keys = np.unique(pairs[:, 0] << 32 | pairs[:, 1])
    edges = np.stack([keys >> 32, keys & 0xFFFFFFFF], 1)
    return edges[edges[:, 0] != edges[:, 1]]


def nearest(points, count):
    found = spatial.KDTree(points).query(points, count + 1)[1]
    return distinct(np.stack([found[:, :1].repeat(count), found[:, 1:].ravel()], 1))


def adjacent(points):
    """The points whose nearest regions touch, as superpixels do."""
    triangles = spatial.Delaunay(points).simplices
    return distinct(np.concatenate([triangles[:, :2], triangles[:, 1:], triangles[:, ::2]]))


def in_rows(points):
    rows = 0.9 * len(points) ** 0.5
    return points[np.lexsort((points[:, 0], (rows * points[:, 1]).astype(int)))]


def graph_race(job, points, edges, strength=1, kind=int):
    """The evidence is noisy, and comes in patches. A node's weights add up to the same whatever its number of edges."""
    random, side = np.random.default_rng(2), round(1.118 * len(points) ** 0.5)
    patches = standardised(ndimage.gaussian_filter(random.standard_normal((side, side)), 8))
    unary = two_labels(40 * patches[tuple((side * points).astype(int).T)] + random.normal(0, 60, len(points)))
    weights = (random.uniform(20, 100, len(edges)) * strength * 3 * len(points) / len(edges)).astype(kind)
    if kind is float:
        unary = unary + random.random(unary.shape)

    def theirs():
        import maxflow

        graph = maxflow.Graph[kind](len(points), len(edges))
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
    ordered, fewer, more = in_rows(points), in_rows(points[:30_000]), in_rows(random.random((2_000_000, 2)))
    edges, far = nearest(ordered, 5), random.integers(0, len(points), (100_000, 2))
    rows = [
        volume_race(mosaic(Path(data) / "hippocampus/images")),
        graph_race("200,000 points, numbered row by row", ordered, edges),
        graph_race("numbered at random", points, nearest(points, 5)),
        graph_race("real costs", ordered, edges, kind=float),
        graph_race("edges four times as strong", ordered, edges, strength=4),
        graph_race("weaker, with 100,000 edges at random", ordered, distinct(np.concatenate([edges, far])), strength=0.5),
        graph_race("ten times the points", more, nearest(more, 5)),
        graph_race("30,000 points, joined to their 36 nearest", fewer, nearest(fewer, 36)),
        graph_race("30,000 regions that touch", fewer, adjacent(fewer)),
    ]
    print(json.dumps(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
