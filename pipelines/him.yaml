# The Hierarchical Image Model of Zhu, Chen, Lin, Lin and Yuille (NIPS 2008): a
# quad-tree of small segmentations over a boosted classifier.
version: 1
features:
  filters: {use: filterbank}
  shapes: {use: boxes, in: filters}
  bands: {use: bands}
  gradients: {use: sift, in: bands, bin: 6, dims: 40}
  colours: {use: colour, in: bands, dims: 24}
  whole: {use: fisher, in: [gradients, colours, filters]}
classifiers:
  # Folds let the weights be learned on all training images, each unseen by its classifier.
  local: {use: boost, in: shapes, samples: 160000, tries: 96, balance: 0.4, folds: 3}
  scene: {use: presence, in: whole, orientations: 2, folds: 3}
  place: {use: location, folds: 3}
graph: {use: quadtree, in: [local, scene, place]}
potentials:
  # The paper's six terms.
  evidence: {use: template-evidence, in: local}
  contrast: {use: template-contrast}
  consistency: {use: consistency}
  cooccurrence: {use: cooccurrence}
  template: {use: template-prior}
  template-class: {use: template-class}
  # Three that it does not have.
  presence: {use: template-evidence, in: scene}
  location: {use: template-evidence, in: place}
  ancestors: {use: ancestor-evidence, in: local}
solver: {use: tree}
learner: {use: perceptron, ramp: true, margin: 1, epochs: 2}
