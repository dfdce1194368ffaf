"""Stages written in PyTorch, whose `backward` comes from autograd.

They have the methods of the stages in `potts_plugin`. Fields' data, terms' numbers and parameters
are float32 tensors there, apart from in `fit` and `load`. A graph's arrays stay NumPy's.
"""

import copy
import dataclasses
from collections.abc import Callable
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from . import kinds
from .call import Call
from .pooling import Pooling
from .stage import Stage, declared_parameters
from .values import Example, Field, Form, Gradient, Graph, Solution, Term

__all__ = [
    "Classifier",
    "EdgePotential",
    "Features",
    "NodePotential",
    "Potential",
    "Solver",
    "pool",
    "run_network",
    "weights_of",
]

# potts runs an image on each thread, and no result may depend on their number.
torch.set_num_threads(1)

_DIFFERENTIABLE = {Field: ("data",), Term: ("values", "matrix", "points"), Solution: ("marginals",)}


def _tensor(array: Any, wanted: bool) -> Tensor:
    return torch.tensor(array, dtype=torch.float32, requires_grad=wanted)  # a copy, as inputs are read-only


def _arrays(value: Any) -> dict[str, Any]:
    members = {name: getattr(value, name) for name in _DIFFERENTIABLE[type(value)]}
    return {name: member for name, member in members.items() if member is not None}


def _converted(value: Any, convert: Callable[[Any], Any]) -> Any:
    return dataclasses.replace(value, **{name: convert(array) for name, array in _arrays(value).items()})


def _gradient_of(leaf: Tensor) -> NDArray[Any]:
    return (torch.zeros_like(leaf) if leaf.grad is None else leaf.grad).numpy()


class _Autograd(Stage):
    """Comes before a kind of stage among a class's bases."""

    def _in_tensors(self, call: Call, example: Example, differentiate: bool) -> tuple["_Autograd", Example]:
        stage = copy.copy(self)
        for name in declared_parameters(self):
            setattr(stage, name, _tensor(getattr(self, name), differentiate))
        wanted = dict(enumerate(call.input_gradients))
        inputs = [
            dataclasses.replace(field, data=_tensor(field.data, wanted.get(i, False)))
            for i, field in enumerate(example.inputs)
        ]
        problem = example.problem
        if problem is not None:
            terms = [_converted(term, lambda array: _tensor(array, differentiate)) for term in problem.terms]
            problem = dataclasses.replace(problem, terms=terms)
        return stage, dataclasses.replace(example, inputs=inputs, problem=problem)

    def _traced(self, call: Call, example: Example) -> Any:
        return super()._output(call, example)

    def _output(self, call: Call, example: Example) -> Any:
        stage, tensors = self._in_tensors(call, example, differentiate=False)
        with torch.no_grad():
            return _converted(stage._traced(call, tensors), lambda array: torch.as_tensor(array).detach().numpy())

    def _gradient(self, call: Call, example: Example) -> Gradient:
        stage, tensors = self._in_tensors(call, example, differentiate=True)
        outputs, given = _arrays(stage._traced(call, tensors)), _arrays(example.gradient)
        parameters = {name: getattr(stage, name) for name in declared_parameters(stage)}
        terms = tensors.problem.terms if tensors.problem else []
        leaves = [*parameters.values(), *(field.data for field in tensors.inputs if field.data.requires_grad)]
        leaves += [array for term in terms for array in _arrays(term).values()]
        loss = torch.zeros(())
        for name in (name for name in given if name in outputs):
            loss = loss + (torch.as_tensor(outputs[name]).flatten() * _tensor(given[name], False).flatten()).sum()
        if loss.requires_grad and leaves:
            # Naming the leaves keeps gradients off any network that concurrent calls share.
            torch.autograd.backward(loss, inputs=leaves)
        return Gradient(
            {name: _gradient_of(parameter) for name, parameter in parameters.items()},
            [_gradient_of(field.data) if field.data.requires_grad else None for field in tensors.inputs],
            [_converted(term, _gradient_of) for term in terms],
        )

    @classmethod
    def _has_gradient(cls) -> bool:
        return True


class Features(_Autograd, kinds.Features):
    """Features whose `compute` is written in PyTorch."""


class Classifier(_Autograd, kinds.Classifier):
    """A classifier whose `compute` is written in PyTorch."""


class Potential(_Autograd, kinds.Potential):
    """A potential whose `term` is written in PyTorch. `pool` gives its inputs' means over the nodes."""


class Solver(_Autograd, kinds.Solver):
    """A solver whose `solve` is written in PyTorch. Gradients pass through its marginals."""

    def _traced(self, call: Call, example: Example) -> Solution:
        return self.solve(call, example.problem)

    def _output(self, call: Call, example: Example) -> Solution:
        return self._complete(super()._output(call, example), example.problem)


class NodePotential(Potential):
    """A potential that gives each node a cost for each class."""

    form = Form.NODE_TABLE

    def cost(self, nodes: Tensor) -> Tensor:
        """Return nodes × classes costs, from the inputs' means over the nodes, as nodes × channels."""
        raise NotImplementedError

    def term(self, call: Call, graph: Graph, inputs: list[Field]) -> Term:
        return Term(self.form, self.cost(pool(call, graph, inputs)).expand(graph.nodes, call.classes))


class EdgePotential(Potential):
    """A potential that gives each edge a cost for having two different labels."""

    form = Form.EDGE_WEIGHTS

    def weight(self, first: Tensor, second: Tensor) -> Tensor:
        """Return each edge's cost, from the inputs' means over its two nodes, each as edges × channels."""
        raise NotImplementedError

    def term(self, call: Call, graph: Graph, inputs: list[Field]) -> Term:
        first, second = pool(call, graph, inputs)[torch.tensor(graph.edges.T, dtype=torch.long)]
        weights = self.weight(first, second)
        return Term(self.form, weights.expand(len(first)) if weights.ndim == 0 else weights)


class _Pool(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, data: Tensor, pooling: Pooling) -> Tensor:
        context.pooling = pooling
        return torch.tensor(pooling.apply(data.detach().numpy()))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return torch.tensor(context.pooling.backward(gradients[0].numpy())), None


def pool(call: Call, graph: Graph, inputs: list[Field]) -> Tensor:
    """Return the inputs' means over each node's pixels, side by side, as nodes × channels."""
    differentiable: Any = _Pool.apply
    means = [differentiable(field.data, Pooling(call.frame, graph, field)) for field in inputs]
    return torch.cat([torch.empty(graph.nodes, 0), *means], dim=1)


def weights_of(network: torch.nn.Module) -> NDArray[Any]:
    """Return all of a network's weights as one vector, for `fit` to give to a list parameter."""
    return torch.nn.utils.parameters_to_vector(network.parameters()).detach().numpy()


def run_network(network: torch.nn.Module, weights: Tensor, *inputs: Tensor) -> Any:
    """Run a network as in evaluation, with a vector like that of `weights_of` in place of its own weights."""
    own = dict(network.named_parameters())
    parts = weights.split([tensor.numel() for tensor in own.values()])  # type: ignore[no-untyped-call]
    replaced = {name: part.view_as(own[name]) for name, part in zip(own, parts, strict=True)}
    # The call changes the network while it lasts, and other threads may be using it.
    return torch.func.functional_call(copy.deepcopy(network).eval(), replaced, inputs)
