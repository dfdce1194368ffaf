"""networks.py onnx|torch FILE: saves a small random network for potts-plugin-network."""

import runpy
import sys

import numpy as np

if sys.argv[1] == "torch":
    import torch

    torch.manual_seed(0)
    torch.save(runpy.run_path("potts-plugin-network")["architecture"]().state_dict(), sys.argv[2])
else:
    import onnx

    network = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17]>
        network (float[1, 3, height, width] image) => (float[1, 16, rows, columns] features) {
            features = Conv<strides = [8, 8]>(image, filters)
        }""")
    filters = np.random.default_rng(0).normal(size=(16, 3, 1, 1)) * np.ones((8, 8), np.float32)
    network.graph.initializer.append(onnx.numpy_helper.from_array(filters.astype(np.float32), "filters"))
    onnx.save(network, sys.argv[2])
