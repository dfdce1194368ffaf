# A classifier in Python, between features and a random field in Go.
version: 1
plugins: [.]
features:
  structure: {use: orientation, cell: 16}
classifiers:
  site: {use: lda, in: structure}
graph: {use: grid, cell: 16}
potentials:
  association: {use: evidence, in: site}
  smooth: {use: ising}
solver: {use: icm, start: site}
learner: {use: pseudolikelihood}
