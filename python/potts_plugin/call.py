"""A stage's view of the host, and the plugin's side of one conversation with it."""

import dataclasses
import mmap
import queue
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import potts_pb2 as pb

_ALIGN = 64


@dataclasses.dataclass
class Field:
    """A vector for each square cell of an image."""

    cell: int
    """A cell's side, in pixels."""
    data: NDArray[Any]
    """Rows × columns × channels."""


@dataclasses.dataclass
class Samples:
    """Labelled cells, each with the channels of all inputs side by side."""

    values: NDArray[np.float32]
    labels: NDArray[np.uint8]


class Conversation:
    """One Fit or Forward: the messages of its stream, and the room for its answer."""

    def __init__(self, memory: mmap.mmap, incoming: Iterator[pb.HostMessage], active: Callable[[], bool]) -> None:
        self.memory = memory
        self.incoming = incoming
        self.active = active
        self.outgoing: queue.SimpleQueue[pb.PluginMessage] = queue.SimpleQueue()
        self.request = next(incoming).request
        self.room = self.request.room
        self.waited = 0
        """Nanoseconds spent waiting for the host."""

    def ask(self, message: pb.PluginMessage) -> pb.HostMessage:
        """Send a message and wait for the answer. This raises if the call was cancelled."""
        start = time.monotonic_ns()
        self.outgoing.put(message)
        answer = next(self.incoming)
        self.waited += time.monotonic_ns() - start
        return answer

    def field(self, field: pb.Field, frame: pb.Frame) -> Field:
        """Return an input, without a copy."""
        shape = (-(-frame.height // field.cell), -(-frame.width // field.cell), field.channels)
        return Field(field.cell, view(self.memory, field.data, np.float32).reshape(shape))

    def send(self, values: NDArray[Any], dtype: DTypeLike) -> pb.Array:
        """Copy values to this call's room, and return their handle."""
        size = -(-values.size * np.dtype(dtype).itemsize // _ALIGN) * _ALIGN
        if size > self.room.length:
            self.room = self.ask(pb.PluginMessage(need=size)).room
        handle = pb.Array(offset=self.room.offset, length=values.size)
        self.room = pb.Array(offset=self.room.offset + size, length=self.room.length - size)
        np.frombuffer(self.memory, dtype, handle.length, handle.offset).reshape(values.shape)[...] = values
        return handle


def view(memory: mmap.mmap, handle: pb.Array, dtype: DTypeLike) -> NDArray[Any]:
    """Return the array that a handle names: read-only, and without a copy."""
    array = np.frombuffer(memory, dtype, handle.length, handle.offset)
    array.flags.writeable = False
    return array


@dataclasses.dataclass
class Call:
    """What a stage knows while it fits, or works on one image."""

    classes: int
    threads: int
    seed: int
    """Differs between stages and between images. Take all random numbers from it."""
    _conversation: Conversation

    def sample(self, count: int, *, balance: float = 0, validation: bool = False) -> Samples:
        """Draw at most `count` labelled cells, in `fit`. A balance of 1 draws all classes alike."""
        host = self._conversation
        pull = pb.Pull(validation=validation, orientations=1, sampling=pb.Sampling(count=count, balance=balance))
        channels = sum(field.channels for field in host.request.data.inputs)
        values, labels = [np.empty((0, channels), np.float32)], [np.empty(0, np.uint8)]
        batch = host.ask(pb.PluginMessage(pull=pull)).batch
        while not batch.end:
            values.append(view(host.memory, batch.samples.values, np.float32).reshape(-1, channels).copy())
            labels.append(view(host.memory, batch.samples.labels, np.uint8).copy())
            batch = host.ask(pb.PluginMessage(more=True)).batch
        return Samples(np.concatenate(values), np.concatenate(labels))
