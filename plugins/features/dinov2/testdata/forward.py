"""forward.py TRIES IMAGE.npy...: replaces each image with its features by transformers, and prints the best tries' seconds."""

import sys
import timeit

import numpy as np
import torch
from transformers import AutoModel

MEAN, DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])

network, seconds = AutoModel.from_pretrained("facebook/dinov2-small").eval(), 0.0
with torch.inference_mode():
    for path in sys.argv[2:]:
        pixels = ((torch.from_numpy(np.load(path)) - MEAN) / DEVIATION).permute(2, 0, 1)[None].contiguous()
        np.save(path, network(pixels).last_hidden_state[0, 1:].numpy())
        seconds += min(timeit.repeat(lambda: network(pixels), number=1, repeat=int(sys.argv[1])))
print(seconds)
