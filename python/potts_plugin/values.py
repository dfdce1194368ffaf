"""What stages take and give: fields, graphs, terms, solutions and gradients.

The energy of a labelling is the sum of the terms. Lower is better, and P ∝ exp(−energy).
"""

import dataclasses
import enum
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import potts_pb2 as pb

Array = Any
"""A NumPy array or, in a stage of `potts_plugin.autograd`, a tensor."""

UNLABELLED = 255
"""A mask's value for a pixel that has no class."""


@dataclasses.dataclass
class Field:
    """A vector for each square cell of an image."""

    cell: int
    """A cell's side, in pixels."""
    data: Array
    """Rows × columns × channels. For a stage that takes volumes, layers come first, also in a photograph."""
    cell_depth: int = 1
    """A cell's depth, in slices."""


@dataclasses.dataclass
class Painting:
    """Gives pixels their classes where states are not classes. potts.proto has the layouts."""

    boxes: NDArray[np.int32]
    states: NDArray[np.uint8]
    stencils: NDArray[np.uint8]
    regions: int
    width: int
    height: int
    depth: int = 0


@dataclasses.dataclass
class Graph:
    """Nodes and edges. One of `regions`, `cell` and `painting` says which pixels each node stands for."""

    nodes: int
    edges: NDArray[np.int32]
    """Edges × 2. Each undirected edge is listed once."""
    regions: NDArray[np.int32] | None = None
    """The node of each pixel."""
    cell: int = 0
    """Makes the graph a grid of cells of this side, row after row, with 4 or 8 `neighbours`, or 6 or 26 in a volume."""
    cell_depth: int = 0
    neighbours: int = 0
    painting: Painting | None = None
    first: NDArray[np.int32] | None = None
    """None if the states are the classes. Otherwise, where each node's states start, and then their number."""
    truth: NDArray[np.int32] | None = None
    """In training, each node's true state, or −1."""
    weights: NDArray[np.float32] | None = None
    """In training, how much each node counts in a loss."""
    loss: NDArray[np.float32] | None = None
    """In training, what each state costs in accuracy, if a state can be partly right."""

    @classmethod
    def of_regions(cls, regions: NDArray[Any], mask: NDArray[np.uint8] | None = None) -> "Graph":
        """Make a node of each number in an image, and join those that touch. A node's truth is its commonest class."""
        numbers, dense = np.unique(regions, return_inverse=True)
        nodes, dense = len(numbers), dense.reshape(regions.shape)
        touching = []
        for axis in range(dense.ndim):
            along = np.moveaxis(dense, axis, 0)
            low, high = np.minimum(along[:-1], along[1:]), np.maximum(along[:-1], along[1:])
            touching.append((low * nodes + high)[low != high])
        edges = np.stack(np.divmod(np.unique(np.concatenate(touching)), nodes), axis=1)
        graph = cls(nodes, edges.astype(np.int32), dense.astype(np.int32))
        if mask is not None:
            labelled = mask != UNLABELLED
            classes = int(mask[labelled].max(initial=0)) + 1
            counts = np.bincount(dense[labelled] * classes + mask[labelled], minlength=nodes * classes)
            votes = counts.reshape(nodes, classes)
            graph.truth = np.where(votes.any(axis=1), votes.argmax(axis=1), -1).astype(np.int32)
            graph.weights = (votes.max(axis=1) * nodes / mask.size).astype(np.float32)
        return graph


class Form(enum.IntEnum):
    """The shapes that a term can have. The Go package sdk/energy defines each."""

    NODE_TABLE = pb.FORM_NODE_TABLE
    """Nodes × classes costs."""
    EDGE_WEIGHTS = pb.FORM_EDGE_WEIGHTS
    """A weight for each edge, which multiplies the term's matrix."""
    EDGE_TABLES = pb.FORM_EDGE_TABLES
    """Edges × classes × classes costs."""
    KERNEL = pb.FORM_KERNEL
    """One weight, for a Gaussian of the distance between each two of the term's points."""
    SET_LABELS = pb.FORM_SET_LABELS
    SET_POTTS = pb.FORM_SET_POTTS
    SET_TABLES = pb.FORM_SET_TABLES


@dataclasses.dataclass
class Sets:
    """Sets of nodes, which may overlap."""

    first: NDArray[np.int32]
    """Where each set starts in `nodes`, and then their number."""
    nodes: NDArray[np.int32]
    weights: NDArray[np.float32] | None = None


@dataclasses.dataclass
class Term:
    """One part of the energy. A cost may be +inf. Tables are flat if the graph's states are not the classes."""

    form: Form
    values: Array
    matrix: Array | None = None
    """Classes × classes. None is Potts: 0 for equal labels and 1 for others."""
    points: Array | None = None
    """Nodes × dimensions, for a kernel, already divided by its widths."""
    sets: Sets | None = None


@dataclasses.dataclass
class Problem:
    """What a solver is given."""

    graph: Graph
    terms: list[Term]
    start: NDArray[np.int32] | None = None
    """A state for each node to start from, if the pipeline names a classifier for that."""
    wants_marginals: bool = False
    wants_edge_marginals: bool = False

    def energy(self, states: NDArray[Any]) -> float:
        """Return the energy of a label for each node, under terms on nodes and edges."""
        if self.graph.first is not None:
            raise ValueError("the graph's states are not classes, so the solver must give the energy itself")
        first, second = states[self.graph.edges.T]
        total = 0.0
        for term in self.terms:
            if term.form == Form.NODE_TABLE:
                costs = term.values[np.arange(len(states)), states]
            elif term.form == Form.EDGE_TABLES:
                costs = term.values[np.arange(len(first)), first, second]
            elif term.form == Form.EDGE_WEIGHTS:
                factors = first != second if term.matrix is None else term.matrix[first, second]
                paid = (factors != 0) & (term.values != 0)  # zero times infinity is zero here
                costs = term.values[paid] * factors[paid]
            else:
                raise ValueError(f"a solver that takes {term.form.name} must give the energy itself")
            total += float(costs.sum(dtype=np.float64))
        return total


@dataclasses.dataclass
class Solution:
    """A solver's answer."""

    states: Array
    energy: float | None = None
    """That of the states. If it is None, `Problem.energy` gives it."""
    marginals: Array | None = None
    """Nodes × classes probabilities."""
    edge_marginals: Array | None = None
    """Laid out like edge tables or, if all edge terms are Potts, the probability that each edge's labels differ."""
    bound: float | None = None
    log_z: float | None = None
    persistent: Array | None = None
    iterations: int = 0
    converged: bool = True


@dataclasses.dataclass
class Gradient:
    """What `backward` returns: the loss's gradient for all that the output depends on."""

    parameters: Mapping[str, Array] = dataclasses.field(default_factory=dict)
    """One for each parameter, by its name."""
    inputs: Sequence[Array | None] = ()
    """One for each input, shaped like its data. It may be None unless `Call.input_gradients` asks for it."""
    terms: Sequence[Term] = ()
    """For a solver, one for each of the problem's terms."""


Output = Field | Graph | Term | Solution


@dataclasses.dataclass
class Example:
    """All that the host sends of one image. Which parts are set depends on the stage's kind and on the call."""

    inputs: list[Field]
    graph: Any = None
    problem: Any = None
    mask: NDArray[np.uint8] | None = None
    output: Any = None
    gradient: Any = None
