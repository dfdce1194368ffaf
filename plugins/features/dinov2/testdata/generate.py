"""Writes two tiny random networks, and the features that transformers gives with them: python generate.py."""

import json
from pathlib import Path

import torch
from transformers import Dinov2Config, Dinov2Model

WIDTH, HEIGHT = 28, 12
MEAN, DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])

torch.manual_seed(0)
y, x, band = torch.meshgrid(torch.arange(HEIGHT), torch.arange(WIDTH), torch.arange(3), indexing="ij")
image = (x * x + 7 * y + 5 * band * x) % 17 / 16

for name, swiglu in ("tiny", False), ("swiglu", True):
    config = Dinov2Config(
        hidden_size=12, num_hidden_layers=2, num_attention_heads=2, image_size=20, patch_size=4, use_swiglu_ffn=swiglu
    )
    network = Dinov2Model(config).eval().requires_grad_(False)
    for weights in network.parameters():
        weights += 0.2 * torch.randn_like(weights)
    folder = Path(__file__).parent / name
    network.save_pretrained(folder)
    pixels = ((image - MEAN) / DEVIATION).permute(2, 0, 1)[None]
    blocks = network(pixels, output_hidden_states=True).hidden_states[1:]
    features = torch.cat([network.layernorm(tokens)[0, 1:] for tokens in blocks], 1)
    (folder / "features.json").write_text(json.dumps([round(value, 5) for value in features.flatten().tolist()]) + "\n")
