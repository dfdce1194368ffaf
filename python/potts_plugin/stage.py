"""What all stages share, and how they describe themselves."""

import dataclasses
import inspect
import json
from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import potts_pb2 as pb
from .call import Call
from .values import Array, Example, Gradient, Output

State = dict[str, NDArray[Any]]
"""What fitting found. It is arrays and not a pickle, so that opening a model file runs no code."""

_T = TypeVar("_T", bool, int, float, str)
_TYPES = {bool: pb.Option.TYPE_BOOL, int: pb.Option.TYPE_INT, float: pb.Option.TYPE_FLOAT, str: pb.Option.TYPE_STRING}

Traits = pb.Traits
"""What the host must know of a stage. potts.proto lists its fields."""


def option(default: _T, doc: str, *, min: float | None = None, max: float | None = None) -> _T:
    """Declare a field of a stage's dataclass as an option, of its default's type."""
    return dataclasses.field(default=default, metadata={"doc": doc, "min": min, "max": max})


def auto_option(kind: type[_T], doc: str, *, min: float | None = None, max: float | None = None) -> _T | None:
    """Declare an option that is None until a user sets it, or `fit` derives it from the data."""
    metadata = {"doc": doc, "min": min, "max": max, "type": _TYPES[kind], "auto": True}
    return dataclasses.field(default=None, metadata=metadata)


def file_option(doc: str, *, required: bool = False) -> bytes | None:
    """Declare an option that users give as a path. The stage gets the file's content, and the model keeps it."""
    return dataclasses.field(default=None, metadata={"doc": doc, "type": pb.Option.TYPE_FILE, "required": required})


def parameter(
    init: float, doc: str, *, min: float | None = None, max: float | None = None, prior: bool = False, log: bool = False
) -> Array:
    """Declare a number that learners train. `prior` lets them pull it toward zero, and `log` marks a scale."""
    declared = pb.Parameter(doc=doc, init=init, min=min, max=max, prior=prior, log=log)
    return dataclasses.field(default=float(init), metadata={"parameter": declared})


def list_parameter(doc: str, *, min: float | None = None, max: float | None = None, prior: bool = False) -> Array:
    """Declare a vector that learners train. `fit` gives it its length and its starting values."""
    declared = pb.Parameter(doc=doc, list=True, min=min, max=max, prior=prior)
    return dataclasses.field(default=None, metadata={"parameter": declared})


@dataclasses.dataclass
class Setup:
    """What a stage's traits may depend on, beside its options and state."""

    classes: int = 2
    inputs: Sequence[pb.Field] = ()
    """The cell and channels of each input; empty until the stages before this one are fitted."""
    data: pb.Data | None = None
    """The profile of the training data; None in prediction."""


@dataclasses.dataclass
class Stage:
    """A dataclass whose fields are its options and parameters, and whose docstring is its documentation."""

    name: ClassVar[str]
    kind: ClassVar[Any]
    reach: ClassVar[int] = 0
    """How many pixels away from a cell its inputs can matter."""
    state_version: ClassVar[int] = 0
    """Raise it when saved state changes its meaning."""

    def traits(self, setup: Setup) -> Traits:
        """Tell the host more than the reach: that the stage takes volumes, say, or how much memory it needs."""
        return Traits(reach=self.reach)

    def fit(self, call: Call) -> State:
        """Learn from `call.sample` or `call.crops`. What is returned is kept, with parameters and auto options."""
        raise NotImplementedError

    def load(self, state: State) -> None:
        """Take up what `fit` returned, perhaps in another process."""

    def _output(self, call: Call, example: Example) -> Output:
        """Call the method that computes this kind of stage's output."""
        raise NotImplementedError

    def _gradient(self, call: Call, example: Example) -> Gradient:
        """Call this kind of stage's `backward`."""
        raise NotImplementedError

    @classmethod
    def _has_gradient(cls) -> bool:
        return False


def declared_parameters(stage: Stage | type[Stage]) -> dict[str, pb.Parameter]:
    """Return the stage's parameters by name, in the order in which their values travel."""
    fields = dataclasses.fields(stage)
    return {field.name: field.metadata["parameter"] for field in fields if "parameter" in field.metadata}


def _describe_option(field: dataclasses.Field[Any]) -> pb.Option:
    if field.default is None:
        return pb.Option(name=field.name, **field.metadata)
    kind = _TYPES[type(field.default)]
    return pb.Option(name=field.name, type=kind, default_json=json.dumps(field.default), **field.metadata)


def derived_options(stage: Stage) -> dict[str, Any]:
    """Return the values that the stage's auto options have now."""
    values = {field.name: getattr(stage, field.name) for field in dataclasses.fields(stage) if "auto" in field.metadata}
    return {name: np.asarray(value).item() for name, value in values.items() if value is not None}


def describe(stage: type[Stage]) -> pb.StageInfo:
    """Return the stage's description for the host."""
    if loose := [name for name, member in vars(stage).items() if isinstance(member, dataclasses.Field)]:
        raise TypeError(f"{stage.__name__} needs @dataclass above it, and a type for each of {loose}")
    parameters = declared_parameters(stage)
    fits = stage.fit is not Stage.fit
    if lists := [name for name, declared in parameters.items() if declared.list and not fits]:
        raise TypeError(f"{stage.__name__} needs a fit that sets {lists}")
    info = pb.StageInfo(
        kind=stage.kind,
        name=stage.name,
        doc=inspect.getdoc(stage),
        options=[_describe_option(field) for field in dataclasses.fields(stage) if field.name not in parameters],
        fits=fits,
        backward=stage._has_gradient(),
        state_version=stage.state_version,
        # Making a stage may load a network, so one is made only if its class cannot answer.
        traits=Traits(reach=stage.reach) if stage.traits is Stage.traits else stage().traits(Setup()),
    )
    for name, declared in parameters.items():
        info.parameters.add(name=name).MergeFrom(declared)
    return info
