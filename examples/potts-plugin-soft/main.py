#!/usr/bin/env python3
"""A potts plugin with a potential in PyTorch. Autograd gives its gradients."""

from dataclasses import dataclass

import torch
from torch import Tensor

from potts_plugin import parameter, serve
from potts_plugin.autograd import EdgePotential


@dataclass
class Smoothing(EdgePotential):
    """Smooths less between nodes that look different."""

    name = "soft"

    strength: Tensor = parameter(1, "cost of a label change in a flat region", min=0)
    sharpness: Tensor = parameter(1, "how fast an edge lowers that cost", min=0)

    def weight(self, first: Tensor, second: Tensor) -> Tensor:
        distance = torch.linalg.vector_norm(first - second, dim=1)
        return self.strength * torch.exp(-self.sharpness * distance)


if __name__ == "__main__":
    serve(Smoothing)
