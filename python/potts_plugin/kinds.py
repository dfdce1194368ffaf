"""The five kinds of stage. Calls may run at the same time, so only `fit` and `load` may change a stage.

A stage that has a `backward` is learned with the energy, and so are the stages that it reads.
`backward` gets the arguments of the stage's main method, then that method's output and the loss's gradient for it.
"""

import dataclasses
from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import potts_pb2 as pb
from .call import Call
from .stage import Setup, Stage, Traits
from .values import Example, Field, Form, Gradient, Graph, Problem, Solution, Term

_T = TypeVar("_T")


def _checked(output: object, kind: type[_T], method: str) -> _T:
    if not isinstance(output, kind):
        raise TypeError(f"{method} must return a {kind.__name__}, and gave {type(output).__name__}")
    return output


class _FieldStage(Stage):
    def compute(self, call: Call, inputs: list[Field]) -> Field:
        """Return the stage's output for one image."""
        raise NotImplementedError

    def backward(self, call: Call, inputs: list[Field], output: Field, gradient: Field) -> Gradient:
        """Return the gradients for the parameters and the inputs."""
        raise NotImplementedError

    def _output(self, call: Call, example: Example) -> Field:
        return _checked(self.compute(call, example.inputs), Field, "compute")

    def _gradient(self, call: Call, example: Example) -> Gradient:
        return _checked(self.backward(call, example.inputs, example.output, example.gradient), Gradient, "backward")

    @classmethod
    def _has_gradient(cls) -> bool:
        return cls.backward is not _FieldStage.backward


class Features(_FieldStage):
    """A stage that computes a field from others."""

    kind = pb.KIND_FEATURES


class Classifier(_FieldStage):
    """A stage that computes log-probabilities, with a channel for each class."""

    kind = pb.KIND_CLASSIFIER


class GraphStage(Stage):
    """A stage that lays a graph over an image."""

    kind = pb.KIND_GRAPH
    offers: ClassVar[Sequence[str]] = ("label-states",)
    """The properties of its graphs."""

    def traits(self, setup: Setup) -> Traits:
        return Traits(reach=self.reach, offers=self.offers)

    def build(self, call: Call, inputs: list[Field], mask: NDArray[np.uint8] | None) -> Graph:
        """Return the graph for `call.shape`. In training there is a mask, and the graph needs truth and weights."""
        raise NotImplementedError

    def _output(self, call: Call, example: Example) -> Graph:
        return _checked(self.build(call, example.inputs, example.mask), Graph, "build")


class Potential(Stage):
    """A stage that computes one term of the energy."""

    kind = pb.KIND_POTENTIAL
    form: ClassVar[Form]
    """The form of its term."""
    needs: ClassVar[Sequence[str]] = ("label-states",)
    """The properties that the data, the graph or the solver must have."""

    def traits(self, setup: Setup) -> Traits:
        form: Any = self.form
        return Traits(reach=self.reach, form=form, needs=self.needs)

    def term(self, call: Call, graph: Graph, inputs: list[Field]) -> Term:
        """Return the term for one image. `call.pool` gives an input's mean over each node."""
        raise NotImplementedError

    def backward(self, call: Call, graph: Graph, inputs: list[Field], output: Term, gradient: Term) -> Gradient:
        """Return the gradients for the parameters and the inputs."""
        raise NotImplementedError

    def _output(self, call: Call, example: Example) -> Term:
        return _checked(self.term(call, example.graph, example.inputs), Term, "term")

    def _gradient(self, call: Call, example: Example) -> Gradient:
        gradient = self.backward(call, example.graph, example.inputs, example.output, example.gradient)
        return _checked(gradient, Gradient, "backward")

    @classmethod
    def _has_gradient(cls) -> bool:
        return cls.backward is not Potential.backward


class Solver(Stage):
    """A stage that labels a graph."""

    kind = pb.KIND_SOLVER
    accepts: ClassVar[Sequence[Form]] = (Form.NODE_TABLE, Form.EDGE_WEIGHTS)
    """The forms of term that it takes."""
    needs: ClassVar[Sequence[str]] = ("label-states",)
    offers: ClassVar[Sequence[str]] = ()
    """Such as "node-marginals"."""

    def traits(self, setup: Setup) -> Traits:
        accepts: Any = self.accepts
        return Traits(reach=self.reach, accepts=accepts, needs=self.needs, offers=self.offers)

    def solve(self, call: Call, problem: Problem) -> Solution:
        """Return a state for each node, and the marginals that the problem wants."""
        raise NotImplementedError

    def backward(self, call: Call, problem: Problem, output: Solution, gradient: Solution) -> Gradient:
        """Return the gradients for the parameters and the terms, from that for the marginals."""
        raise NotImplementedError

    def _output(self, call: Call, example: Example) -> Solution:
        return self._complete(self.solve(call, example.problem), example.problem)

    def _complete(self, solution: Solution, problem: Problem) -> Solution:
        if _checked(solution, Solution, "solve").energy is not None:
            return solution
        return dataclasses.replace(solution, energy=problem.energy(np.asarray(solution.states)))

    def _gradient(self, call: Call, example: Example) -> Gradient:
        return _checked(self.backward(call, example.problem, example.output, example.gradient), Gradient, "backward")

    @classmethod
    def _has_gradient(cls) -> bool:
        return cls.backward is not Solver.backward
