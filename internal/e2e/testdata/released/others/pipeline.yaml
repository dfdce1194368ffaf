version: 1
data: ../data/colour.yaml
seed: 0
score: {cell: 1}
features:
  bands: {use: bands, in: image, cell: 1, keep: 12}
  texture: {use: filters, in: bands, scales: [1, 3], cell: 2}
classifiers:
  trees: {use: forest, in: texture, trees: 6, depth: 6, tries: 7, min_leaf: 2, samples: 100000, balance: 0.5, orientations: 1}
  colours: {use: gmm, in: bands, components: 5, covariance: full, rounds: 20, samples: 50000, balance: 1}
graph: {use: grid, cell: 2, neighbours: 4}
potentials:
  texture_evidence: {use: evidence, in: trees}
  colour_evidence: {use: evidence, in: colours}
  smooth: {use: contrast, in: bands, scale: 1.1334373586731676}
solver: {use: expansion, iterations: 50}
