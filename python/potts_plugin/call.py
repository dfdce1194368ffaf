"""A stage's view of the host."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from . import potts_pb2 as pb
from .codec import Codec
from .conversation import Conversation, view
from .pooling import Pooling
from .values import Array, Field, Graph


@dataclasses.dataclass
class Samples:
    """Labelled cells, each with the channels of all inputs side by side."""

    values: NDArray[np.float32]
    labels: NDArray[np.uint8]


@dataclasses.dataclass
class Crop:
    """A training image, or a box of one. Its arrays are gone once the next is asked for."""

    inputs: list[Field]
    mask: NDArray[np.uint8]
    """The class of each pixel, or 255 if it has none."""
    graph: Graph | None = None
    """For a potential, the graph of a whole image, with its truth."""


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

    @property
    def shape(self) -> tuple[int, ...]:
        """The frame's height and width; for a stage that takes volumes, its depth first."""
        return self._conversation.shape(self.frame)

    @property
    def channels(self) -> int:
        """How many channels the inputs have together, in `fit`."""
        return sum(field.channels for field in self._conversation.request.data.inputs)

    @property
    def input_gradients(self) -> Sequence[bool]:
        """Which inputs' gradients are wanted, in `backward`."""
        return list(self._conversation.request.input_gradients)

    def resample(self, field: Field, cell: int) -> Field:
        """Return a field on cells of another side: averaged if they are larger, and interpolated if smaller."""
        grid = Graph(0, np.empty((0, 2), np.int32), cell=cell, cell_depth=field.cell_depth)
        shape = self._conversation.shape(self.frame, cell, field.cell_depth)
        return Field(cell, self.pool(grid, field).reshape(*shape, -1), field.cell_depth)

    def pool(self, graph: Graph, field: Field) -> Array:
        """Return a field's mean over each node's pixels, as nodes × channels."""
        return Pooling(self.frame, graph, field).apply(field.data)

    def unpool(self, graph: Graph, field: Field, gradient: Array) -> Array:
        """Return the gradient for a field's data, from that for what `pool` gave."""
        return Pooling(self.frame, graph, field).backward(gradient)

    def sample(self, count: int, *, balance: float = 0, validation: bool = False, unlabelled: bool = False) -> Samples:
        """Draw at most `count` labelled cells, or any cells, in `fit`. A balance of 1 draws all classes alike."""
        host = self._conversation
        sampling = pb.Sampling(count=count, balance=balance, unlabelled=unlabelled)
        pull = pb.Pull(validation=validation, orientations=1, sampling=sampling)
        channels = self.channels
        values, labels = [np.empty((0, channels), np.float32)], [np.empty(0, np.uint8)]
        for batch in host.batches(pull):
            values.append(view(host.memory, batch.samples.values, np.float32).reshape(-1, channels).copy())
            labels.append(view(host.memory, batch.samples.labels, np.uint8).copy())
        return Samples(np.concatenate(values), np.concatenate(labels))

    def crops(
        self, count: int, width: int, height: int, depth: int = 1, *, balance: float = 0, seed: int = 0
    ) -> Iterator[Crop]:
        """Draw at most `count` crops around labelled pixels, in `fit`. Another seed draws others."""
        crops = pb.Crops(count=count, width=width, height=height, depth=depth, balance=balance)
        return self._pass(pb.Pull(orientations=1, seed=seed, crops=crops))

    def images(self, *, validation: bool = False) -> Iterator[Crop]:
        """Go through the training images whole, or large ones in tiles, in `fit`."""
        return self._pass(pb.Pull(validation=validation, orientations=1))

    def _pass(self, pull: pb.Pull) -> Iterator[Crop]:
        host = self._conversation
        for batch in host.batches(pull):
            for message in map(pb.Example.FromString, batch.examples):
                example = Codec(host, message).example()
                yield Crop(example.inputs, host.pixels(message.mask, message.frame), example.graph)
