"""From the numbers in masks to classes and labels."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError
from ._memory import numbers

UNLABELLED = 255  # as a label, which the host takes
_LARGEST_VALUE = 65535
_MOST_CHANNELS = 4
_SMALL_VALUES = 100  # beside classes that are numbered below this, 255 stands apart, as it does in Pascal VOC

Classes = Sequence[str] | Mapping[str, int] | None


def has_channels(mask: NDArray[Any]) -> bool:
    """Reports whether a mask's last axis is too short to be the width of a volume or a stack."""
    return mask.ndim > 2 and mask.shape[-1] <= _MOST_CHANNELS


def read(name: str, mask: ArrayLike) -> NDArray[Any]:
    """Returns a mask as integers, which are -1 where it is negative, NaN or masked."""
    array = numbers(name, mask)
    hidden = np.ma.getmask(mask)
    if has_channels(array) and array.shape[-1] == 1:
        return read(name, np.ma.array(array, mask=hidden)[..., 0])
    if array.ndim not in (2, 3) or has_channels(array):
        remedy = "give one number for each pixel, and not a colour or a channel for each class"
        raise InputError(f"{name} has the shape {array.shape}; {remedy}")
    if array.dtype.kind in "bu" and array.itemsize <= 2 and hidden is np.ma.nomask:
        return array.astype(np.uint8) if array.dtype.kind == "b" else array
    array = np.where((array >= 0) & ~hidden, array, np.int32(-1))
    wrong = (array > _LARGEST_VALUE) | (array != np.floor(array))
    if wrong.any():
        raise InputError(f"{name} holds {array[wrong][0]}; give each class a whole number from 0 to {_LARGEST_VALUE}")
    return array.astype(np.int32)


def find_classes(masks: Sequence[NDArray[Any]], classes: Classes, unlabelled: int | None) -> dict[str, int]:
    """Returns each class's name and value, in the order of their labels."""
    seen = np.zeros(_LARGEST_VALUE + 2, bool)  # the last is for -1
    for mask in masks:
        seen[mask] = True
    values = [int(value) for value in np.flatnonzero(seen[:-1]) if value != unlabelled]
    if isinstance(classes, Mapping):
        named = {str(name): operator.index(value) for name, value in classes.items()}
        values = [value for value in values if unlabelled is not None or value not in (255, _LARGEST_VALUE)]
    else:
        if unlabelled is None and len(values) > 2 and values[-1] in (255, _LARGEST_VALUE):
            stands_apart = values[-2] < _SMALL_VALUES and values[1] - values[0] < 32
            if stands_apart or (classes is not None and len(values) > len(classes)):
                values.pop()
        named = _name(values, classes, unlabelled)
    for value in values:
        if value not in named.values():
            raise InputError(
                f"the masks hold {value}, which no class has; name it in classes, or give it as unlabelled"
            )
    if not 2 <= len(named) <= UNLABELLED:
        raise InputError(
            f"the masks must have from 2 to {UNLABELLED} classes, and have {len(named)}; give all objects of a kind one number"
        )
    return named


def _name(values: list[int], names: Sequence[str] | None, unlabelled: int | None) -> dict[str, int]:
    if names is None:
        return {str(value): value for value in values}
    if isinstance(names, str) or len(set(names)) < len(names):
        raise InputError(f"classes is {names!r}; give a list of different names")
    if len(values) != len(names):  # some class is absent, so they are taken to be numbered without a gap
        values = [value for value in range(len(names) + 1) if value != unlabelled][: len(names)]
    return dict(zip(map(str, names), values, strict=True))


def to_labels(mask: NDArray[Any], values: Sequence[int], unlabelled: int | None) -> NDArray[np.uint8]:
    labels = np.full(_LARGEST_VALUE + 2, UNLABELLED, np.uint8)
    for label, value in enumerate(values):
        if value != unlabelled and 0 <= value <= _LARGEST_VALUE:  # the host refuses any other
            labels[value] = label
    return np.asarray(labels[mask])


def to_values(values: Sequence[int]) -> NDArray[Any]:
    """Returns the value of each label. Pixels without data get the highest number that no class has."""
    dtype = np.min_scalar_type(max(values))
    unused = next(value for value in range(np.iinfo(dtype).max, -1, -1) if value not in values)
    return np.array([*values, *[unused] * (UNLABELLED + 1 - len(values))], dtype)
