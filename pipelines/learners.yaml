# One model, the DRF, trained by each of the five learners with a solver that suits it:
#
#   potts run learners --data structures.yaml
version: 1
base: drf
note: >-
  Every learner trains the same model, with K at ½ or more so that min-cut is exact. The last row adds a kernel to it.
  All learners but search also train the classifier.
potentials.smooth.params.k: {min: 0.5}
rows:
  classifier alone:
    output: site
  pseudolikelihood, icm: {}
  likelihood, bp:
    potentials.smooth.params.beta: 0.3
    solver: {use: bp}
    learner: {use: likelihood}
  likelihood, meanfield:
    potentials.smooth.params.beta: 0.3
    solver: {use: meanfield}
    learner: {use: likelihood}
  perceptron, mincut:
    solver: {use: mincut}
    learner: {use: perceptron}
  margin, mincut:
    solver: {use: mincut}
    learner: {use: margin}
  search, mincut:
    solver: {use: mincut}
    learner: {use: search}

  # Another model: a Gaussian kernel joins blocks that are near and of like colour.
  likelihood, meanfield, kernel:
    potentials.smooth.params.beta: 0.3
    potentials.appearance: {use: dense, params: {distance: 48}}
    solver: {use: meanfield}
    learner: {use: likelihood}
