"""The plugin's side of one conversation with the host."""

import mmap
import queue
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import potts_pb2 as pb

_ALIGN = 64


class Conversation:
    """One Fit, Forward or Backward: the messages of its stream, and the room for its answer."""

    def __init__(self, memory: mmap.mmap, incoming: Iterator[pb.HostMessage], active: Callable[[], bool]) -> None:
        self.memory = memory
        self.incoming = incoming
        self.active = active
        self.outgoing: queue.SimpleQueue[pb.PluginMessage] = queue.SimpleQueue()
        self.request = next(incoming).request
        self.room = self.request.room
        self.waited = 0
        """Nanoseconds spent waiting for the host."""
        self.volumes = False
        """Whether the stage's arrays have an axis for the slices."""

    def ask(self, message: pb.PluginMessage) -> pb.HostMessage:
        """Send a message and wait for the answer. This raises if the call was cancelled."""
        start = time.monotonic_ns()
        self.outgoing.put(message)
        answer = next(self.incoming)
        self.waited += time.monotonic_ns() - start
        return answer

    def batches(self, pull: pb.Pull) -> Iterator[pb.Batch]:
        """Go through one pass over the data."""
        batch = self.ask(pb.PluginMessage(pull=pull)).batch
        while not batch.end:
            yield batch
            batch = self.ask(pb.PluginMessage(more=True)).batch

    def shape(self, frame: pb.Frame, cell: int = 1, cell_depth: int = 1) -> tuple[int, ...]:
        """Return the number of cells along each axis of a frame."""
        shape = (-(-max(frame.depth, 1) // cell_depth), -(-frame.height // cell), -(-frame.width // cell))
        return shape if self.volumes else shape[1:]

    def pixels(self, handle: pb.Array, frame: pb.Frame) -> NDArray[np.uint8]:
        """Return an array with a byte for each pixel, without a copy."""
        return view(self.memory, handle, np.uint8).reshape(self.shape(frame))

    def send(self, values: NDArray[Any], dtype: DTypeLike) -> pb.Array:
        """Copy values to this call's room, and return their handle."""
        element = np.dtype(dtype)  # which may be several numbers, as an edge is
        length = values.size * element.base.itemsize // element.itemsize
        size = -(-length * element.itemsize // _ALIGN) * _ALIGN
        if size > self.room.length:
            self.room = self.ask(pb.PluginMessage(need=size)).room
        handle = pb.Array(offset=self.room.offset, length=length)
        self.room = pb.Array(offset=self.room.offset + size, length=self.room.length - size)
        np.frombuffer(self.memory, dtype, handle.length, handle.offset).reshape(values.shape)[...] = values
        return handle


def view(memory: mmap.mmap, handle: pb.Array, dtype: DTypeLike) -> NDArray[Any]:
    """Return the array that a handle names: read-only, and without a copy."""
    array = np.frombuffer(memory, dtype, handle.length, handle.offset)
    array.flags.writeable = False
    return array
