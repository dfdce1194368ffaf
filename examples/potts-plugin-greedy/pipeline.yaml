# A small random field, solved by this plugin.
version: 1
plugins: [.]
features:
  structure: {use: orientation, cell: 16}
classifiers:
  site: {use: logistic, in: structure}
graph: {use: grid, cell: 16}
potentials:
  association: {use: evidence, in: site, params: {weight: {fixed: 1}}}
  smooth: {use: ising}
solver: {use: greedy}
learner: {use: pseudolikelihood}
