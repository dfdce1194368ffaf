#!/usr/bin/env python3
"""A potts plugin with a graph whose nodes lie like bricks in a wall."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from potts_plugin import Call, Field, Graph, GraphStage, Setup, Traits, option, serve


@dataclass
class Wall(GraphStage):
    """Square nodes in staggered rows, so that each has six neighbours."""

    name = "bricks"

    side: int = option(8, "side of a brick, in pixels", min=2)

    def traits(self, setup: Setup) -> Traits:
        return Traits(no_inputs=True, offers=["label-states"])

    def build(self, call: Call, inputs: list[Field], mask: NDArray[np.uint8] | None) -> Graph:
        y, x = np.indices(call.shape)
        row = y // self.side
        column = (x + row % 2 * (self.side // 2)) // self.side
        return Graph.of_regions(row * (column.max() + 1) + column, mask)


if __name__ == "__main__":
    serve(Wall)
