import itertools

import numpy as np
import pytest

import potts


def grid_energy(labels, unary, *weights):
    total = np.take_along_axis(unary, labels[..., None], -1).sum()
    return total + sum((w * (np.diff(labels, axis=-1 - i) != 0)).sum() for i, w in enumerate(weights))


def labellings(shape, labels):
    return (np.reshape(choice, shape) for choice in itertools.product(range(labels), repeat=int(np.prod(shape))))


@pytest.mark.parametrize("shape, labels", [((3, 3), 2), ((2, 3), 3), ((1, 5), 3), ((2, 2, 2), 2)])
def test_grids_reach_the_optimum(shape, labels):
    random = np.random.default_rng(1)
    unary = random.normal(size=(*shape, labels))
    weights = [random.random(np.diff(np.zeros(shape), axis=-1 - i).shape) for i in range(len(shape))]
    best = min(labellings(shape, labels), key=lambda choice: grid_energy(choice, unary, *weights))
    found = potts.solve(unary, *weights)
    assert np.array_equal(found.labels, best)
    assert found.energy == pytest.approx(grid_energy(best, unary, *weights), abs=1e-12)
    assert found.gap == 0


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("solver, labels", [("auto", 3), ("auto", 2), ("mincut", 2), ("expansion", 2), ("qpbo", 2)])
def test_graphs_with_reversed_and_repeated_edges_reach_the_optimum(solver, labels, seed):
    random = np.random.default_rng(seed)
    edges = np.array([[0, 1], [2, 1], [1, 2], [4, 3], [3, 0], [2, 3], [0, 1], [4, 0]])
    unary, weights = random.normal(size=(5, labels)), random.random(len(edges))
    matrix = random.random((labels, labels)) * (1 - np.eye(labels))
    tables = weights[:, None, None] * matrix
    least = min(
        unary[range(5), choice].sum() + (weights * matrix[tuple(choice[edges.T])]).sum()
        for choice in labellings(5, labels)
    )
    for pairs in {"weights": weights, "matrix": matrix}, {"tables": tables}:
        assert potts.solve(unary, edges=edges, solver=solver, **pairs).energy == pytest.approx(least)


def test_a_graph_may_have_no_edges():
    assert potts.solve([[1, 0], [0, 1]], edges=[]).labels.tolist() == [1, 0]


@pytest.mark.parametrize("dtype", ["i1", "u1", ">i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", ">f8", "g"])
def test_any_type_and_layout_gives_the_same(dtype):
    random = np.random.default_rng(2)
    unary, right = random.integers(0, 100, (9, 7, 3)), random.integers(0, 40, (9, 6))
    want = potts.solve(unary, right, 20)
    strided = np.repeat(unary.astype(dtype)[::-1], 2, axis=1)[::-1, ::2]
    for given in np.asfortranarray(unary.astype(dtype)), strided:
        found = potts.solve(given, right.astype(dtype), np.array(20, dtype))
        assert found.energy == want.energy == grid_energy(want.labels, unary, right, 20)
        assert np.array_equal(found.labels, want.labels)


def test_marginals_of_a_grid_with_a_fixed_node():
    unary = np.random.default_rng(3).normal(size=(2, 3, 2))
    choices = np.array([choice for choice in labellings((2, 3), 2) if choice[0, 1] == 1])
    odds = np.exp([-grid_energy(choice, unary, 0.5, 0.5) for choice in choices])
    found = potts.solve(unary, 0.5, 0.5, fixed=[[-1, 1, -1], [-1, -1, -1]], marginals=True)
    assert found.marginals[..., 1] == pytest.approx(np.tensordot(odds, choices, 1) / odds.sum(), abs=1e-5)
    assert found.log_z == pytest.approx(np.log(odds.sum()), abs=1e-4)


def test_masked_nodes_are_free():
    fixed = np.ma.array(np.uint8([[0, 0]]), mask=[[False, True]])
    assert potts.solve([[[5, 0], [5, 0]]], 1, 1, fixed=fixed).labels.tolist() == [[0, 1]]


def test_answers_outlive_later_calls_and_larger_memory():
    first = potts.solve(np.tile([1, 0], (4, 4, 1)), 1, 1, solver={"use": "qpbo"})
    assert not potts.solve(np.tile([0, 1], (300, 300, 1)), 1, 1).labels.any()
    assert first.labels.all() and first.persistent.all()


def test_dense_crf_follows_the_image_at_any_scale():
    truth = np.indices((30, 40))[1] >= 17
    image = np.uint8(50 + 150 * truth)
    chance = np.clip(0.4 + 0.2 * truth + np.random.default_rng(4).normal(0, 0.2, truth.shape), 0.01, 0.99)
    unary = -np.log(np.dstack([1 - chance, chance]))
    assert (unary.argmin(-1) != truth).mean() > 0.2
    deep, hot = image.astype(np.uint16), image.astype(np.uint16)
    hot[0, -1] = 65535
    standardised = (image - image.mean()) / image.std()
    for given in image, image / 255, image / 190, standardised, deep * 257, deep + 30000, hot, image[None]:
        found = potts.dense_crf(unary, given, marginals=True)
        assert np.array_equal(found.labels, truth) and np.array_equal(found.marginals.argmax(-1), truth)
    with pytest.warns(potts.DataWarning, match="-np.log"):
        potts.dense_crf(np.exp(-unary), image)


def test_thick_slices_are_out_of_a_kernels_reach():
    unary = np.zeros((3, 6, 6, 2))
    unary[::2, ..., 0], unary[1, ..., 1] = 5, 0.2
    for thickness, middle in (1, 1), (20, 0):
        assert (potts.dense_crf(unary, kernels=[(3, 2, 0)], spacing=(thickness, 1, 1)).labels[1] == middle).all()


UNARY = np.zeros((4, 5, 3))


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"right": np.ones((4, 5)), "down": 1}, r"right has the shape \[4 5\]"),
        ({"right": 1, "down": np.nan}, "down.* is NaN"),
        ({"right": 1, "down": 1, "solver": "mincutt"}, "mincut"),
        ({"right": 1, "down": 1, "solver": "mincut"}, "needs two labels"),
        ({"right": 1, "down": 1, "solver": {"use": "trws", "iteration": 1}}, "iterations"),
        ({"right": 1, "down": 1, "fixed": np.full((4, 5), 3)}, "its labels are 0 to 2"),
        ({"right": 1j, "down": 1}, "right is a complex"),
        ({"right": 1, "edges": [[0, 1]]}, "right is for a grid"),
        ({"right": 1, "down": 1, "spacing": (1, 5)}, "only shape kernels"),
        ({"weights": 1}, "weights is for a graph"),
        ({}, "nothing joins its nodes.*dense_crf"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(potts.InputError, match=message):
        potts.solve(UNARY, **arguments)
