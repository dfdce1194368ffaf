"""A field's mean over each node of a graph, by the rule that the Go SDK uses, and its backward pass."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import potts_pb2 as pb
from .values import Field, Graph, Painting


@dataclasses.dataclass
class _Sparse:
    """A matrix as a list of its entries. Unlike a dense one, it keeps an infinite input from spreading NaN."""

    shape: tuple[int, int]
    rows: NDArray[Any]
    columns: NDArray[Any]
    weights: NDArray[Any]

    def transposed(self) -> "_Sparse":
        return _Sparse((self.shape[1], self.shape[0]), self.columns, self.rows, self.weights)

    def times(self, data: NDArray[Any], axis: int) -> NDArray[Any]:
        order = np.argsort(self.rows, kind="stable")
        filled, starts = np.unique(self.rows[order], return_index=True)
        parts = np.moveaxis(data, axis, 0)[self.columns[order]]
        weights = self.weights[order].astype(np.float32).reshape(-1, *[1] * (data.ndim - 1))
        product = np.zeros((self.shape[0], *parts.shape[1:]), np.float32)
        product[filled] = np.add.reduceat(parts * weights, starts)
        return np.moveaxis(product, 0, axis)


def _borders(length: int, cell: int) -> NDArray[Any]:
    return np.append(np.arange(0, length, cell), length)


def _resampling(length: int, old_cell: int, new_cell: int) -> _Sparse:
    """Along one axis: the mean by area going coarser, and linear interpolation between centres going finer."""
    old, new = _borders(length, old_cell), _borders(length, new_cell)
    shape = (len(new) - 1, len(old) - 1)
    if new_cell >= old_cell:
        cuts = np.union1d(old, new)
        rows = cuts[:-1] // new_cell
        return _Sparse(shape, rows, cuts[:-1] // old_cell, np.diff(cuts) / np.diff(new)[rows])
    place = np.interp((new[:-1] + new[1:]) / 2, (old[:-1] + old[1:]) / 2, np.arange(shape[1]))
    before, share = place.astype(int), place % 1
    rows, columns, weights = np.tile(np.arange(shape[0]), 2), np.r_[before, before + 1], np.r_[1 - share, share]
    return _Sparse(shape, rows[weights > 0], columns[weights > 0], weights[weights > 0])


def _pixels_of_boxes(painting: Painting, lengths: tuple[int, int, int]) -> tuple[NDArray[Any], NDArray[Any]]:
    numbers = np.arange(np.prod(lengths)).reshape(lengths)
    pixels = [
        numbers[front : max(back, 1), top:bottom, left:right].ravel()
        for left, top, right, bottom, _, front, back in painting.boxes
    ]
    return np.repeat(np.arange(len(pixels)), [len(box) for box in pixels]), np.concatenate(pixels)


class Pooling:
    """The linear map from one field's data to a vector for each node."""

    def __init__(self, frame: pb.Frame, graph: Graph, field: Field) -> None:
        lengths = (max(frame.depth, 1), frame.height, frame.width)
        old = (field.cell_depth, field.cell, field.cell)
        new = (max(graph.cell_depth, 1), graph.cell, graph.cell) if graph.cell else (1, 1, 1)
        self.field_shape = tuple(field.data.shape)
        self.old_shape, self.new_shape = (
            (*(-(-length // cell) for length, cell in zip(lengths, cells, strict=True)), self.field_shape[-1])
            for cells in (old, new)
        )
        self.axes = {a: _resampling(lengths[a], old[a], new[a]) for a in range(len(lengths)) if old[a] != new[a]}
        self.means: _Sparse | None = None
        if graph.painting is not None:
            nodes, pixels = _pixels_of_boxes(graph.painting, lengths)
        elif graph.regions is not None:
            nodes, pixels = graph.regions.ravel(), np.arange(graph.regions.size)
        else:
            return
        self.means = _Sparse((graph.nodes, int(np.prod(lengths))), nodes, pixels, 1 / np.bincount(nodes)[nodes])

    def apply(self, data: NDArray[Any]) -> NDArray[Any]:
        data = data.reshape(self.old_shape)
        for axis, rule in self.axes.items():
            data = rule.times(data, axis)
        data = data.reshape(-1, data.shape[-1])
        return data if self.means is None else self.means.times(data, 0)

    def backward(self, gradient: NDArray[Any]) -> NDArray[Any]:
        if self.means is not None:
            gradient = self.means.transposed().times(gradient, 0)
        gradient = gradient.reshape(self.new_shape)
        for axis, rule in self.axes.items():
            gradient = rule.transposed().times(gradient, axis)
        return gradient.reshape(self.field_shape)
