# The drf pipeline, with this plugin's potential in place of its own.
version: 1
plugins: [.]
features:
  structure: {use: orientation, cell: 16, windows: [16, 32, 64]}
  kernel: {use: quadratic, in: structure}
classifiers:
  site: {use: logistic, in: kernel}
graph: {use: grid, cell: 16}
potentials:
  association: {use: evidence, in: site, params: {weight: {fixed: 1}}}
  smooth: {use: soft}
solver: {use: icm, start: site}
learner: {use: pseudolikelihood}
