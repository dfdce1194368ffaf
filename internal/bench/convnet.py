"""Times convnet's network in PyTorch, in float32, on one batch that is already in memory."""

import json
import time

import torch
from torch import nn
from torch.nn import functional

WIDTHS = [16, 32, 32, 48, 64]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        pairs = list(zip(WIDTHS, WIDTHS[1:]))
        self.first = nn.Conv2d(3, WIDTHS[0], 3, padding=1)
        self.down = nn.ModuleList(nn.Conv2d(fine, coarse, 2, stride=2) for fine, coarse in pairs)
        self.encode = nn.ModuleList(nn.Conv2d(coarse, coarse, 3, padding=1) for _, coarse in pairs)
        self.up = nn.ModuleList(nn.ConvTranspose2d(coarse, fine, 2, stride=2, bias=False) for fine, coarse in reversed(pairs))
        self.decode = nn.ModuleList(nn.Conv2d(fine, fine, 3, padding=1) for fine, _ in reversed(pairs))
        self.last = nn.Conv2d(WIDTHS[0], 2, 1)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        encoded = [self.first(image).relu_()]
        for down, encode in zip(self.down, self.encode):
            encoded.append(encode(down(encoded[-1]).relu_()).relu_())
        decoded = encoded.pop()
        for up, decode in zip(self.up, self.decode):
            decoded = decode(encoded.pop() + up(decoded)).relu_()
        return self.last(decoded).log_softmax(1)


def noise(batch: int, side: int) -> torch.Tensor:
    return torch.randn(batch, 3, side, side).contiguous(memory_format=torch.channels_last)


def megapixels_a_second(work, images: torch.Tensor, repeats: int) -> float:
    for _ in range(3):
        work(images)
    start = time.perf_counter()
    for _ in range(repeats):
        work(images)
    return repeats * images[:, 0].numel() / 1e6 / (time.perf_counter() - start)


def main() -> None:
    network = Network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    labels = torch.randint(2, (4, 64, 64))

    def step(crops: torch.Tensor) -> None:
        optimiser.zero_grad()
        functional.nll_loss(network(crops), labels).backward()
        optimiser.step()

    training = megapixels_a_second(step, noise(4, 64), 100)
    with torch.inference_mode():
        prediction = megapixels_a_second(network, noise(1, 512), 10)
    print(json.dumps({"training": training, "prediction": prediction}))


if __name__ == "__main__":
    main()
