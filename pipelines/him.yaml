# The Hierarchical Image Model of Zhu, Chen, Lin, Lin and Yuille (NIPS 2008): a
# quad-tree of small segmentations over a boosted classifier.
version: 1
features:
  # The paper's.
  filters: {use: filterbank, cell: 5}
  shapes: {use: boxes, in: filters, cell: 5}

  # What the whole image holds.
  bands: {use: bands}
  gradients: {use: sift, in: bands, bin: 6, dims: 40, cell: 5}
  colours: {use: colour, in: bands, dims: 24, cell: 5}
  whole: {use: fisher, in: [gradients, colours, filters]}

# Folds let the weights be learned on all training images, each unseen by its classifier.
classifiers:
  local: {use: boost, in: shapes, samples: 160000, tries: 96, features: 1200, balance: 0.6, folds: 3}
  scene: {use: presence, in: whole, orientations: 2, folds: 3}
  place: {use: location, folds: 3}
  combined: {use: stack, in: [local, scene, place], balance: 0.25, folds: 3}

graph: {use: quadtree, in: combined}
potentials:
  evidence: {use: template-evidence, in: combined}
  contrast: {use: template-contrast}
  consistency: {use: consistency}
  # `scene` has already said most of what E4 can. Over `local` alone, leave out these params.
  cooccurrence: {use: template-sets, params: {weights: 0.3, clash: 0.1}}
  template: {use: template-prior}
  template-class: {use: template-class}
solver: {use: tree}
learner: {use: perceptron, ramp: true, margin: 0.5, epochs: 2}
