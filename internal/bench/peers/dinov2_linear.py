#!/usr/bin/env python3
"""The usual recipe for DINOv2 in PyTorch: patch features, upsampled, under a linear head. It needs the other peers' dataset.py."""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import torch
from dataset import IGNORED, Dataset, accuracies, confusion
from PIL import Image
from torch.nn import functional
from transformers import AutoModel

PATCH, WINDOW = 14, 37  # the network was trained on up to 37 patches a side
MEAN, DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
PIXELS, STEPS, BATCH, RATE, DECAY = 100_000, 1000, 512, 3e-3, 0.1


@torch.no_grad()
def features(network: torch.nn.Module, path: Path) -> torch.Tensor:
    """Returns 1 × channels × rows × columns, for the image stretched to whole patches and cut into windows."""
    image = Image.open(path).convert("RGB")
    image = image.resize([-(-side // PATCH) * PATCH for side in image.size], Image.Resampling.BICUBIC)
    pixels = ((torch.from_numpy(np.array(image)) / 255 - MEAN) / DEVIATION).permute(2, 0, 1)[None]

    def cut(whole: torch.Tensor, axis: int) -> tuple[torch.Tensor, ...]:
        patches = whole.shape[axis] // PATCH
        return whole.split([len(part) * PATCH for part in torch.arange(patches).tensor_split(-(-patches // WINDOW))], axis)

    def describe(window: torch.Tensor) -> torch.Tensor:
        tokens = network(window).last_hidden_state[:, 1:]
        return tokens.permute(0, 2, 1).unflatten(2, (window.shape[2] // PATCH, window.shape[3] // PATCH))

    return torch.cat([torch.cat([describe(window) for window in cut(strip, 3)], 3) for strip in cut(pixels, 2)], 2)


def sample(field: torch.Tensor, truth: np.ndarray, count: int, rng: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
    """Returns the upsampled features of some labelled pixels, and their labels."""
    labelled = np.flatnonzero(truth != IGNORED)
    y, x = np.unravel_index(rng.choice(labelled, min(count, len(labelled)), replace=False), truth.shape)
    places = torch.from_numpy(np.stack([(2 * x + 1) / truth.shape[1] - 1, (2 * y + 1) / truth.shape[0] - 1], 1)).float()
    values = functional.grid_sample(field, places[None, None], padding_mode="border", align_corners=False)
    return values[0, :, 0].T, torch.from_numpy(truth[y, x]).long()


def fit(values: torch.Tensor, labels: torch.Tensor, classes: int) -> torch.nn.Module:
    """Classes are weighted by one over the root of their frequency, without which rare ones are lost."""
    head = torch.nn.Sequential(torch.nn.BatchNorm1d(values.shape[1], affine=False), torch.nn.Linear(values.shape[1], classes))
    weights = torch.bincount(labels, minlength=classes).clamp(min=1) ** -0.5
    optimiser = torch.optim.AdamW(head.parameters(), RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=STEPS)
    for batch in torch.randint(len(labels), (STEPS, BATCH)):
        optimiser.zero_grad()
        functional.cross_entropy(head(values[batch]), labels[batch], weights).backward()
        optimiser.step()
        schedule.step()
    return head.eval().requires_grad_(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--split", default="test")
    args = parser.parse_args()
    data, rng = Dataset(args.dataset), np.random.default_rng(0)
    torch.manual_seed(0)

    start, train = time.perf_counter(), data.split("train")
    network = AutoModel.from_pretrained("facebook/dinov2-small").eval()
    samples = [sample(features(network, e.image), data.truth(e), PIXELS // len(train), rng) for e in train]
    head = fit(*map(torch.cat, zip(*samples)), len(data.classes))
    trained, counts, pixels = time.perf_counter(), 0, 0
    for example in data.split(args.split):
        field, truth = features(network, example.image), data.truth(example)
        # A linear head may come before the upsampling, which is quicker and gives the same.
        scores = head(field[0].flatten(1).T).T.unflatten(1, field.shape[2:])[None]
        labels = functional.interpolate(scores, truth.shape, mode="bilinear")[0].max(0).indices
        counts, pixels = counts + confusion(truth, labels.numpy(), len(data.classes)), pixels + truth.size
    times = {"train_seconds": trained - start, "predict_seconds_per_megapixel": (time.perf_counter() - trained) / pixels * 1e6}
    print(json.dumps(accuracies(counts) | times))


if __name__ == "__main__":
    main()
