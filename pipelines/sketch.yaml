# A small pipeline that trains on a few strokes in a fraction of a second.
# `potts paint` shows its answer first.
version: 1

features:
  bands: {use: bands, cell: 1}
  fine: {use: filters, in: bands, scales: [1.4, 2.8], cell: 2}
  broad: {use: filters, in: bands, scales: [5, 10]}

classifiers:
  trees: {use: forest, in: [fine, broad], trees: 40, depth: 12, leaves: 256, min_leaf: 3, samples: 12000}
