# The Discriminative Random Field of Kumar and Hebert (ICCV 2003), which finds
# man-made structure in blocks of 16 pixels.
version: 1
features:
  structure: {use: orientation, cell: 16, windows: [16, 32, 64]}
  kernel: {use: quadratic, in: structure}
classifiers:
  # Smoothing removes detections as well as false ones, so start by favouring the rare class a little.
  site: {use: logistic, in: kernel, balance: 1.15}
graph: {use: grid, cell: 16}
potentials:
  # The classifier's own weights already set this term's scale.
  association: {use: evidence, in: site, params: {weight: {fixed: 1}}}
  smooth: {use: drf, in: structure}
solver: {use: icm, start: site}
# ICM is indifferent to the last few per cent of this loss, which take most of the passes.
learner: {use: pseudolikelihood, evaluations: 15}
score: {cell: 16}
