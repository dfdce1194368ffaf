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
    """Rows × columns × channels. For a stage that takes volumes, layers come first, also in a photograph."""
    cell_depth: int = 1
    """A cell's depth, in slices."""


@dataclasses.dataclass
class Samples:
    """Labelled cells, each with the channels of all inputs side by side."""

    values: NDArray[np.float32]
    labels: NDArray[np.uint8]


@dataclasses.dataclass
class Crop:
    """A box of a training image. Its arrays are gone once the next crop is asked for."""

    inputs: list[Field]
    mask: NDArray[np.uint8]
    """The class of each pixel, or 255 if it has none."""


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

    def _shape(self, frame: pb.Frame, cell: int = 1, cell_depth: int = 1) -> tuple[int, ...]:
        shape = (-(-max(frame.depth, 1) // cell_depth), -(-frame.height // cell), -(-frame.width // cell))
        return shape if self.volumes else shape[1:]

    def inputs(self, example: pb.Example) -> list[Field]:
        """Return an example's inputs, without a copy."""
        fields = []
        for field in example.inputs:
            depth = max(field.cell_depth, 1)
            shape = (*self._shape(example.frame, field.cell, depth), field.channels)
            fields.append(Field(field.cell, view(self.memory, field.data, np.float32).reshape(shape), depth))
        return fields

    def pixels(self, handle: pb.Array, frame: pb.Frame) -> NDArray[np.uint8]:
        """Return an array with a byte for each pixel, without a copy."""
        return view(self.memory, handle, np.uint8).reshape(self._shape(frame))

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
    frame: pb.Frame = dataclasses.field(default_factory=pb.Frame)
    """The part of the image that the inputs cover, and the spacing of its pixels."""
    valid: NDArray[np.bool_] | None = None
    """Which pixels have data; None if all have. The host has filled the others from their neighbours."""

    def sample(self, count: int, *, balance: float = 0, validation: bool = False, unlabelled: bool = False) -> Samples:
        """Draw at most `count` labelled cells, or any cells, in `fit`. A balance of 1 draws all classes alike."""
        host = self._conversation
        sampling = pb.Sampling(count=count, balance=balance, unlabelled=unlabelled)
        pull = pb.Pull(validation=validation, orientations=1, sampling=sampling)
        channels = sum(field.channels for field in host.request.data.inputs)
        values, labels = [np.empty((0, channels), np.float32)], [np.empty(0, np.uint8)]
        for batch in host.batches(pull):
            values.append(view(host.memory, batch.samples.values, np.float32).reshape(-1, channels).copy())
            labels.append(view(host.memory, batch.samples.labels, np.uint8).copy())
        return Samples(np.concatenate(values), np.concatenate(labels))

    def crops(
        self, count: int, width: int, height: int, depth: int = 1, *, balance: float = 0, seed: int = 0
    ) -> Iterator[Crop]:
        """Draw at most `count` crops around labelled pixels, in `fit`. Another seed draws others."""
        host = self._conversation
        crops = pb.Crops(count=count, width=width, height=height, depth=depth, balance=balance)
        for batch in host.batches(pb.Pull(orientations=1, seed=seed, crops=crops)):
            for example in batch.examples:
                yield Crop(host.inputs(example), host.pixels(example.mask, example.frame))
