"""The classes that stages derive from, and how they describe themselves."""

import dataclasses
import inspect
import json
from typing import Any, ClassVar, TypeVar

from numpy.typing import NDArray

from . import potts_pb2 as pb
from .call import Call, Field

State = dict[str, NDArray[Any]]
"""What fitting found. It is arrays and not a pickle, so that opening a model file runs no code."""

_T = TypeVar("_T", bool, int, float, str)
_TYPES = {bool: pb.Option.TYPE_BOOL, int: pb.Option.TYPE_INT, float: pb.Option.TYPE_FLOAT, str: pb.Option.TYPE_STRING}


def option(default: _T, doc: str, *, min: float | None = None, max: float | None = None) -> _T:
    """Declare a field of a stage's dataclass as an option, of its default's type."""
    return dataclasses.field(default=default, metadata={"doc": doc, "min": min, "max": max})


@dataclasses.dataclass
class Stage:
    """A dataclass whose fields are its options, and whose docstring is its documentation."""

    name: ClassVar[str]
    kind: ClassVar[Any]
    reach: ClassVar[int] = 0
    """How many pixels away from a cell its inputs can matter."""
    state_version: ClassVar[int] = 0
    """Raise it when saved state changes its meaning."""

    def fit(self, call: Call) -> State:
        """Learn from `call.sample`. Only what is returned is kept."""
        raise NotImplementedError

    def load(self, state: State) -> None:
        """Take up what `fit` returned, perhaps in another process."""

    def compute(self, call: Call, inputs: list[Field]) -> Field:
        """Return the stage's output for one image. Calls may run at the same time."""
        raise NotImplementedError


class Features(Stage):
    """A stage that computes a field from others."""

    kind = pb.KIND_FEATURES


class Classifier(Stage):
    """A stage that computes log-probabilities, with a channel for each class."""

    kind = pb.KIND_CLASSIFIER


def describe(stage: type[Stage]) -> pb.StageInfo:
    """Return the stage's description for the host."""
    options = [
        pb.Option(
            name=field.name, type=_TYPES[type(field.default)], default_json=json.dumps(field.default), **field.metadata
        )
        for field in dataclasses.fields(stage)
    ]
    return pb.StageInfo(
        kind=stage.kind,
        name=stage.name,
        doc=inspect.getdoc(stage),
        options=options,
        fits=stage.fit is not Stage.fit,
        state_version=stage.state_version,
        traits=pb.Traits(reach=stage.reach),
    )
