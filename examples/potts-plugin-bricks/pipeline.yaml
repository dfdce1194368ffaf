# A small random field, on this plugin's graph.
version: 1
plugins: [.]
features:
  structure: {use: orientation, cell: 16}
classifiers:
  site: {use: logistic, in: structure}
graph: {use: bricks, side: 16}
potentials:
  association: {use: evidence, in: site, params: {weight: {fixed: 1}}}
  smooth: {use: ising}
solver: {use: icm, start: site}
learner: {use: pseudolikelihood}
