version: 1
data: ../data/colour.yaml
seed: 0
score: {cell: 1}
features:
  filters: {use: filterbank, in: image, cell: 5, fine: 1, coarse: 2.5}
  shapes: {use: boxes, in: filters, cell: 5, centred: [0, 1, 2, 3, 5, 9, 16], distances: [1, 2, 4, 6, 9, 14], radii: [0, 1, 2, 3, 4, 7], directions: 8}
  bands: {use: bands, in: image, cell: 1, keep: 12}
  gradients: {use: sift, in: bands, bin: 6, cell: 5, dims: 40, floor: 0.01}
  colours: {use: colour, in: bands, bin: 4, cell: 5, dims: 24}
  whole: {use: fisher, in: [gradients, colours, filters], components: 4, dims: 8, cells: 2500, samples: 20000, images: 100}
classifiers:
  local: {use: boost, in: shapes, folds: 3, trees: 30, depth: 5, rate: 0.1, tries: 96, features: 1200, min_leaf: 20, ridge: 0.2, patience: 150, samples: 160000, balance: 0.3, orientations: 2}
  scene: {use: presence, in: whole, folds: 3, ridge: 0.1, balance: 0.4, images: 1500, orientations: 2}
  place: {use: location, folds: 3, side: 16, cell: 3, orientations: 2}
  combined: {use: stack, in: [local, scene, place], folds: 3, samples: 50000, balance: 0.25, gain: 0.002, weights: [1.609, 0, 0]}
graph: {use: quadtree, in: combined, levels: 4, width: 16, balance: 0.25}
potentials:
  evidence: {use: template-evidence, in: combined, per_level: true}
  contrast: {use: template-contrast, in: image, gamma: 1, per_level: true}
  consistency: {use: consistency, per_level: true}
  cooccurrence: {use: cooccurrence}
  template: {use: template-prior, per_level: true}
  template-class: {use: template-class, per_level: true}
solver: {use: tree}
learner: {use: perceptron, epochs: 2, batch: 4, rate: 0.2, margin: 0.5, ramp: true, prior: 0, metric: mean_iou, megapixels: 0}
