"""The memory in which arrays travel to the host and back."""

import math
import mmap
import os
import sys
import tempfile
import threading
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import InputError

Json = dict[str, Any]

_ALIGN = 64  # a cache line
_SMALLEST_REGION = 1 << 20  # a multiple of every system's page
_KEPT = 1 << 26  # of a region's bytes between calls, since fresh pages are slow to fill


@dataclass
class Region:
    """One call's part of the shared file."""

    offset: int
    memory: mmap.mmap

    def discard(self, start: int = 0) -> None:
        """Gives pages back to the system. Elsewhere than on Linux, it moves them to their file when it needs them."""
        if sys.platform == "linux" and start < len(self.memory):
            self.memory.madvise(mmap.MADV_REMOVE, start)


class SharedFile:
    """A file without a name, so only inheriting it gives access, and nothing is left to clean up."""

    def __init__(self) -> None:
        self.file: IO[bytes]
        # A memfd is not limited by a container's small /dev/shm. Some builds of Python for Linux lack it.
        if hasattr(os, "memfd_create"):
            self.file = open(os.memfd_create("potts"), "r+b", buffering=0)  # noqa: SIM115
        else:
            self.file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._lock = threading.Lock()
        self._free: list[Region] = []
        self._size = 0

    def take(self, size: int) -> Region:
        with self._lock:
            for i, region in enumerate(self._free):
                if len(region.memory) >= size:
                    return self._free.pop(i)
            for outgrown in self._free:
                outgrown.discard()
            offset, size = self._size, max(1 << (size - 1).bit_length(), _SMALLEST_REGION)
            self._size += size
            if sys.platform != "win32":  # where mapping extends the file
                self.file.truncate(self._size)
            return Region(offset, mmap.mmap(self.file.fileno(), size, offset=offset))

    def give_back(self, region: Region) -> None:
        region.discard(_KEPT)
        with self._lock:
            self._free.insert(0, region)


def numbers(name: str, value: ArrayLike) -> NDArray[Any]:
    """Returns value as an array of real numbers, without a copy if it is one."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InputError(f"{name} is not one array, since its parts differ in shape") from error
    if array.dtype.kind not in "biuf":
        given = f"has the type {array.dtype}" if array.ndim else f"is a {type(value).__name__}"
        raise InputError(f"{name} {given}; give an array of booleans, integers or floats")
    return array


class Room:
    """The place for one of an answer's arrays, which is `array` once the call has ended."""

    array: NDArray[Any]

    def __init__(self, place: Json) -> None:
        self.place = place


class Parcel:
    """The arrays of one call, laid out from the start of a region."""

    def __init__(self) -> None:
        self.size = 0
        self._sent: list[tuple[Json, NDArray[Any]]] = []
        self._rooms: list[Room] = []

    def send(self, array: NDArray[Any], dtype: DTypeLike) -> Json:
        """Adds an array of any layout, to be sent as dtype, and returns its description for the request."""
        place = self._place(array.shape, np.dtype(dtype))
        self._sent.append((place, array))
        return place

    def room(self, shape: tuple[int, ...], dtype: DTypeLike) -> Room:
        self._rooms.append(Room(self._place(shape, np.dtype(dtype))))
        return self._rooms[-1]

    def pack(self, region: Region) -> None:
        for place, array in self._sent:
            _view(region, place)[...] = array

    def unpack(self, region: Region) -> None:
        for room in self._rooms:
            room.array = _view(region, room.place).copy()

    def _place(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Json:
        place = {"Offset": self.size, "Type": f"{dtype.kind}{dtype.itemsize}", "Shape": shape}
        self.size += -(-math.prod(shape) * dtype.itemsize // _ALIGN) * _ALIGN
        return place


def _view(region: Region, place: Json) -> NDArray[Any]:
    return np.ndarray(place["Shape"], place["Type"], region.memory, place["Offset"])
