# Sharpens another model's probabilities with a dense CRF, whose weights and
# widths are learned on the validation split:
#
#   potts run refine --data DATASET --set classifiers.network.folder=PROBABILITIES
version: 1
classifiers:
  network: {use: precomputed}
graph: {use: grid, cell: 1}
potentials:
  evidence: {use: evidence, in: network, params: {weight: {fixed: 1}}}
  appearance: {use: dense}
  rarity: {use: prior, params: {balance: 0.25}}
solver: {use: meanfield}
# Four parameters can hardly overfit, so every gain is kept.
learner: {use: search, evaluations: 18, caution: 0}
