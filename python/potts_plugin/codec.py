"""Values to and from messages, whose arrays lie in the shared memory."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import potts_pb2 as pb
from .conversation import Conversation, view
from .values import Example, Field, Form, Graph, Output, Painting, Problem, Sets, Solution, Term

_ARRAYS: dict[type, dict[str, DTypeLike]] = {
    Field: {"data": "f4"},
    Graph: {"edges": "(2,)i4", "first": "i4", "regions": "i4", "truth": "i4", "weights": "f4", "loss": "f4"},
    Painting: {"boxes": "(7,)i4", "states": "u1", "stencils": "u1"},
    Term: {"values": "f4", "matrix": "f4", "points": "f4"},
    Sets: {"first": "i4", "nodes": "i4", "weights": "f4"},
    Solution: {"states": "i4", "marginals": "f4", "edge_marginals": "f4", "persistent": "u1"},
}
"""The element types of each value's arrays. A value's fields are named as its message's are."""

_PARTS: dict[str, type] = {"painting": Painting, "sets": Sets}


@dataclasses.dataclass
class Codec:
    """Reads and writes the values of one example."""

    host: Conversation
    message: pb.Example

    @property
    def classes(self) -> int:
        return len(self.host.request.stage.classes)

    def example(self) -> Example:
        """Return the example, without a copy."""
        message, want = self.message, self.host.request.want
        example = Example([self._field(field) for field in message.inputs])
        if message.HasField("mask"):
            example.mask = self.host.pixels(message.mask, message.frame)
        if message.HasField("graph"):
            example.graph = self._graph(message.graph)
            example.problem = Problem(
                example.graph,
                [self._term(term) for term in message.terms],
                view(self.host.memory, message.start, np.int32) if message.HasField("start") else None,
                wants_marginals=want >= pb.WANT_NODE_MARGINALS,
                wants_edge_marginals=want >= pb.WANT_EDGE_MARGINALS,
            )
        example.output, example.gradient = self._value(message.output), self._value(message.gradient)
        return example

    def _value(self, value: pb.Value) -> Output | None:
        if value.HasField("field"):
            return self._field(value.field)
        if value.HasField("term"):
            return self._term(value.term)
        if value.HasField("solution"):
            solution: Solution = self._receive(Solution, value.solution)
            solution.marginals = self._table(solution.marginals, 1)
            return solution
        return None

    def _receive(self, kind: type, message: Any) -> Any:
        members = {}
        for name in (field.name for field in dataclasses.fields(kind)):
            member = getattr(message, name)
            if message.DESCRIPTOR.fields_by_name[name].has_presence and not message.HasField(name):
                member = None
            elif name in _ARRAYS[kind]:
                member = view(self.host.memory, member, _ARRAYS[kind][name])
            elif name in _PARTS:
                member = self._receive(_PARTS[name], member)
            members[name] = member
        return kind(**members)

    def _field(self, message: pb.Field) -> Field:
        depth = max(message.cell_depth, 1)
        shape = (*self.host.shape(self.message.frame, message.cell, depth), message.channels)
        return Field(message.cell, view(self.host.memory, message.data, np.float32).reshape(shape), depth)

    def _graph(self, message: pb.Graph) -> Graph:
        graph: Graph = self._receive(Graph, message)
        graph.edges = view(self.host.memory, message.edges, _ARRAYS[Graph]["edges"])  # even if there are none
        if graph.regions is not None:
            graph.regions = graph.regions.reshape(self.host.shape(self.message.frame))
        return graph

    def _term(self, message: pb.Term) -> Term:
        term: Term = self._receive(Term, message)
        term.form, term.values = Form(message.form), view(self.host.memory, message.values, np.float32)
        if term.form in (Form.NODE_TABLE, Form.EDGE_TABLES):
            term.values = self._table(term.values, 1 if term.form == Form.NODE_TABLE else 2)
        if term.matrix is not None:
            term.matrix = term.matrix.reshape(self.classes, self.classes)
        if term.points is not None:
            term.points = term.points.reshape(self.message.graph.nodes, -1)
        return term

    def _table(self, values: Any, axes: int) -> Any:
        """Give a table an axis for each node's class, if the states are classes."""
        if values is None or self.message.graph.HasField("first"):
            return values
        return values.reshape(-1, *[self.classes] * axes)

    def output(self, value: Output) -> pb.Value:
        """Copy a stage's output to the call's room."""
        sent = pb.Value()
        self.send(value, getattr(sent, type(value).__name__.lower()))
        return sent

    def send(self, value: Any, message: Any) -> None:
        """Fill in a value's message."""
        arrays = _ARRAYS[type(value)]
        for name in (field.name for field in dataclasses.fields(value)):
            member = getattr(value, name)
            if member is None:
                continue
            if name in arrays:
                getattr(message, name).CopyFrom(self.host.send(np.asarray(member), arrays[name]))
            elif name in _PARTS:
                self.send(member, getattr(message, name))
            else:
                setattr(message, name, np.asarray(member).item())
        if isinstance(value, Field):
            message.channels = value.data.shape[-1]
            message.cell_depth = value.cell_depth if value.cell_depth != 1 else 0
        elif isinstance(value, Graph):
            message.classes = self.classes
        elif isinstance(value, Term) and value.points is not None:
            message.dims = value.points.shape[-1]
