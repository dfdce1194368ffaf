version: 1
data: ../data/binary.yaml
seed: 0
score: {cell: 16}
features:
  structure: {use: orientation, in: image, cell: 16, windows: [16, 32, 64], bins: 50, sigma: 0.5, smoothing: 0.7}
  kernel: {use: quadratic, in: structure}
classifiers:
  site: {use: logistic, in: kernel, samples: 30000, balance: 1.15, prior: 1, evaluations: 40}
graph: {use: grid, cell: 16, neighbours: 4}
potentials:
  association: {use: evidence, in: site, params: {weight: {fixed: 1}}}
  smooth: {use: drf, in: structure, pair: difference}
solver: {use: icm, start: site, iterations: 100}
learner: {use: pseudolikelihood, evaluations: 15, tolerance: 0.0005, prior: 1, megapixels: 0}
