#!/usr/bin/env python3
"""A potts plugin with a classifier that prefers the class with the nearest mean."""

from dataclasses import dataclass

import numpy as np

from potts_plugin import Call, Classifier, Field, Gradient, Setup, State, Traits, option, parameter, serve


@dataclass
class Nearest(Classifier):
    """Prefers the class whose mean is nearest."""

    name = "centroid"

    samples: int = option(20_000, "how many cells to fit on", min=1)
    sharpness: float = parameter(50, "how fast a class's probability falls with squared distance", min=0, log=True)

    def traits(self, setup: Setup) -> Traits:
        return Traits(max_inputs=1)

    def fit(self, call: Call) -> State:
        cells = call.sample(self.samples, balance=1)
        sums = np.array([cells.values[cells.labels == label].sum(axis=0) for label in range(call.classes)])
        return {"means": sums / np.bincount(cells.labels, minlength=call.classes).clip(min=1)[:, None]}

    def load(self, state: State) -> None:
        self.means = state["means"]

    def compute(self, call: Call, inputs: list[Field]) -> Field:
        scores = -self.sharpness * np.square(inputs[0].data[:, :, None] - self.means).sum(axis=3)
        return Field(inputs[0].cell, scores - np.logaddexp.reduce(scores, axis=2, keepdims=True))

    def backward(self, call: Call, inputs: list[Field], output: Field, gradient: Field) -> Gradient:
        """Without this method the stage stays as it was fitted. potts_plugin.autograd can write it for you."""
        for_scores = gradient.data - np.exp(output.data) * gradient.data.sum(axis=2, keepdims=True)
        offsets = inputs[0].data[:, :, None] - self.means
        return Gradient(
            parameters={"sharpness": -(for_scores * np.square(offsets).sum(axis=3)).sum()},
            inputs=[-2 * self.sharpness * (for_scores[..., None] * offsets).sum(axis=2)],
        )


if __name__ == "__main__":
    serve(Nearest)
