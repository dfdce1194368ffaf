#!/usr/bin/env python3
"""A potts plugin with features that describe colour apart from brightness."""

from dataclasses import dataclass

import numpy as np

from potts_plugin import Call, Features, Field, Setup, Traits, option, serve


@dataclass
class Shares(Features):
    """Each band's share of the brightness, which shadows hardly change, and then that brightness."""

    name = "chroma"

    cell: int = option(4, "side of a cell, in pixels", min=1)
    darkness: float = option(0.05, "brightness below which colour is taken for noise", min=0.001)

    def traits(self, setup: Setup) -> Traits:
        return Traits(max_inputs=1)

    def compute(self, call: Call, inputs: list[Field]) -> Field:
        means = call.resample(inputs[0], self.cell).data
        brightness = means.sum(axis=2, keepdims=True)
        return Field(self.cell, np.dstack([means / np.maximum(brightness, self.darkness), brightness]))


if __name__ == "__main__":
    serve(Shares)
