"""Minimising an energy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _session
from ._errors import InputError, warn
from ._memory import Json, Parcel, numbers
from ._pipeline import as_yaml

_WHITE = 255
_DARKEST_WHITE = 16  # floats that end below this are standardised or overshoot 1, and are not levels
_OUTLIERS = 0.001  # the share of the values at each end, such as hot pixels, that must not set the scale


@dataclass(frozen=True, eq=False)
class Solution:
    """What a solver found, in the unit of the problem's costs.

    Attributes:
        labels: A label for each node, in the shape of `unary` without its last axis.
        energy: That of the labels.
        bound: No labelling has less energy. It is None if the solver knows no bound.
        gap: The energy less the bound. A gap of 0 proves that the labels are the best.
        log_z: The natural logarithm of the partition function, or an estimate, if the solver knows one.
        marginals: Each label's probability at each node, in the shape of `unary`, if they were asked for.
        persistent: True for each node whose label qpbo proved.
        iterations: How many the solver made.
        converged: False if it stopped at its limit.
    """

    labels: NDArray[np.int32] = field(repr=False)
    energy: float
    bound: float | None
    gap: float | None
    log_z: float | None
    marginals: NDArray[np.float32] | None = field(repr=False)
    persistent: NDArray[np.bool_] | None = field(repr=False)
    iterations: int
    converged: bool


def solve(
    unary: ArrayLike,
    right: ArrayLike | None = None,
    down: ArrayLike | None = None,
    back: ArrayLike | None = None,
    *,
    edges: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    matrix: ArrayLike | None = None,
    tables: ArrayLike | None = None,
    kernels: ArrayLike | None = None,
    image: ArrayLike | None = None,
    spacing: ArrayLike | None = None,
    fixed: ArrayLike | None = None,
    solver: str | Mapping[str, Any] = "auto",
    marginals: bool = False,
) -> Solution:
    """Finds a labelling of low energy on a grid or on any graph: the least, where the solver is exact.

    Costs are in nats, as −log p is, and `inf` forbids a choice. Arrays may have any real type and any layout.

    Args:
        unary: The cost of each label at each node: height × width × labels for a grid,
            depth × height × width × labels for a volume, and nodes × labels with `edges`.
        right: The weight of the edge from each node of a grid to the next in its row, so with one column less
            than the nodes; or one number for all. An edge costs its weight if its labels differ.
        down: The same for the edges to the next row.
        back: The same for the edges to the next slice.
        edges: In place of those three, edges × 2: the nodes that each edge joins.
        weights: One for each of `edges`, or one for all; by default 1.
        matrix: labels × labels. An edge then costs its weight times `matrix[a, b]`, where a is its first node's label.
        tables: In place of `weights` and `matrix`, edges × labels × labels: each edge's own costs.
        kernels: Gaussian kernels over all pairs of a grid's nodes, as for `dense_crf`.
        image: For those kernels.
        spacing: For those kernels too.
        fixed: In the shape of the labels: the label that a node must have, or −1 or masked where it is free.
        solver: A name, such as "mincut", "expansion" or "trws", or one with options: `{"use": "trws", "iterations": 99}`.
        marginals: Whether to find each label's probability too.

    Raises:
        InputError: The arrays do not fit each other or the solver, or the infinite costs allow no labelling.
        BudgetError: The problem is too large for the memory budget.
    """
    of_grid = {"right": right, "down": down, "back": back, "kernels": kernels, "image": image, "spacing": spacing}
    of_graph = {"edges": edges, "weights": weights, "tables": tables}
    own, foreign = (of_grid, of_graph) if edges is None else (of_graph, of_grid)
    for name, value in foreign.items():
        if value is not None:
            kind = "a graph that has edges; a grid has right and down" if edges is None else "a grid, without edges"
            raise InputError(f"{name} is for {kind}")
    if kernels is None and (image is not None or spacing is not None):
        raise InputError("image and spacing only shape kernels; give kernels too, or put them into the edges' weights")
    return _solve(unary, {**own, "matrix": matrix}, fixed, marginals, {"Solver": as_yaml(solver)})


def dense_crf(
    unary: ArrayLike,
    image: ArrayLike | None = None,
    *,
    kernels: ArrayLike | None = None,
    spacing: ArrayLike | None = None,
    matrix: ArrayLike | None = None,
    fixed: ArrayLike | None = None,
    iterations: int = 5,
    temperature: float = 1.0,
    marginals: bool = False,
) -> Solution:
    """Sharpens labels along an image's edges, by mean field in a fully connected CRF (Krähenbühl and Koltun, 2011).

    Args:
        unary: height × width × labels, perhaps after a depth. These are costs: for probabilities, give `-np.log(p)`.
        image: The same pixels, with any channels last or first.
        kernels: A row of (weight, distance, difference) for each Gaussian kernel. The distance is its width in pixels,
            and the difference is its width in the image's values, or 0 if those do not count.
            The usual two are (3, 3, 0) and (10, 80, 13), for which the image is brought to levels from 0 to 255:
            one that runs from 0 to 1 is multiplied, and one on any other scale is stretched to fill them.
        spacing: A node's size along each axis, as (z, y, x). Kernels are then round, and their distances count columns.
        matrix: labels × labels, symmetric: how much two labels clash. By default 1 for any two that differ.
        fixed: As for `solve`.
        iterations: Of mean field.
        temperature: How many units of cost make a nat.
        marginals: Whether to return the probabilities as well as the labels.
    """
    unary = _costs("unary", unary)
    if _looks_like_probabilities(unary):
        warn(["unary adds up to 1 at each pixel, but it must have costs; for probabilities, give -np.log(unary)"])
    if image is not None:
        image, nodes = _costs("image", image), unary.shape[:-1]
        if image.shape[:-1] != nodes and image.shape[1:] == nodes:
            image = np.moveaxis(image, 0, -1)
        if kernels is None:
            image = _in_levels(image)
    solver = as_yaml({"use": "meanfield", "iterations": iterations, "temperature": temperature})
    arrays = {"image": image, "kernels": kernels, "spacing": spacing, "matrix": matrix}
    return _solve(unary, arrays, fixed, marginals, {"Solver": solver, "Dense": True})


def _looks_like_probabilities(unary: NDArray[Any]) -> bool:
    if unary.dtype.kind != "f" or unary.ndim < 3 or unary.size == 0:
        return False
    sample = unary[tuple(slice(None, None, side // 8 + 1) for side in unary.shape[:-1])]
    return bool(sample.min() >= 0 and (abs(sample.sum(-1) - 1) < 0.01).all())


def _in_levels(image: NDArray[Any]) -> NDArray[Any]:
    """Brings an image to the levels that the usual kernels expect. One that is on no usual scale is stretched."""
    if image.dtype == np.uint8 or image.size == 0:
        return image
    low, high = float(image.min()), float(image.max())
    if not np.isfinite(high - low):  # the host will name the pixel
        return image
    if low >= 0 and high <= 1:
        return np.asarray(image * np.float32(_WHITE))
    if low >= 0 and high <= _WHITE and (image.dtype.kind != "f" or high > _DARKEST_WHITE):
        return image
    levels = image.astype(np.float64)
    darkest, brightest = np.quantile(levels, [_OUTLIERS, 1 - _OUTLIERS])
    return np.asarray(np.interp(levels, (darkest, brightest) if darkest < brightest else (low, high), (0, _WHITE)))


def _solve(
    unary: ArrayLike, others: Mapping[str, ArrayLike | None], fixed: ArrayLike | None, marginals: bool, request: Json
) -> Solution:
    parcel = Parcel()
    costs = _costs("unary", unary)
    request["Arrays"] = {"unary": parcel.send(costs, _type_of_costs(costs))}
    for name, value in others.items():
        if value is not None:
            array = _costs(name, value)
            request["Arrays"][name] = parcel.send(array, _type_of_costs(array))
    nodes = costs.shape[:-1]
    if fixed is not None:
        request["Fixed"] = parcel.send(_evidence(fixed, nodes), np.int64)
    labels, persistent = parcel.room(nodes, np.int32), parcel.room(nodes, np.bool_)
    beliefs = parcel.room(costs.shape, np.float32) if marginals else None
    request.update(Labels=labels.place, Persistent=persistent.place, Marginals=beliefs and beliefs.place)

    answer = _session.host().call({"Solve": request}, parcel)
    bound, gap, log_z = (float(answer[key]) if key in answer else None for key in ("bound", "gap", "log_z"))
    return Solution(
        labels=labels.array,
        energy=float(answer["energy"]),
        bound=bound,
        gap=gap,
        log_z=log_z,
        marginals=beliefs.array if beliefs else None,
        persistent=persistent.array if answer["persistent"] else None,
        iterations=answer["iterations"],
        converged=answer["converged"],
    )


def _costs(name: str, value: ArrayLike) -> NDArray[Any]:
    if isinstance(value, np.ma.MaskedArray) and value.mask.any():
        raise InputError(f"{name} has masked values; fill them, as with {name}.filled(0)")
    return numbers(name, value)


def _type_of_costs(array: NDArray[Any]) -> DTypeLike:
    """The array's own type, or else the nearest that Go has."""
    if array.dtype.kind == "f":
        return np.float32 if array.itemsize <= 4 else np.float64
    return np.uint8 if array.dtype.kind == "b" else array.dtype


def _evidence(given: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.int64]:
    fixed = numbers("fixed", given)
    if fixed.shape != shape or fixed.dtype.kind not in "iu":
        raise InputError(
            f"fixed is {fixed.dtype} in the shape {fixed.shape}; give integers in the shape {shape}, with -1 for free nodes"
        )
    nodes = np.flatnonzero((fixed >= 0) & ~np.ma.getmask(given))
    return np.column_stack([nodes, fixed.ravel()[nodes].astype(np.int64)])
