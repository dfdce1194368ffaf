# Tables 1 and 2 of Kumar and Hebert, "Discriminative Random Fields" (ICCV 2003),
# its result with exact inference, and two learners that do better than its pseudolikelihood.
version: 1
base: drf
note: >-
  The published figures are for Corel photographs that are not available, and these images are not
  those. Compare the order of the rows, not the figures. Each logistic classifier is thresholded to
  give the false positives of its DRF, on the scored images, as in the paper.
rows:
  MRF:
    features.structure.windows: [16]
    classifiers.site: {use: gmm, in: structure}
    potentials.smooth: {use: ising}
  Logistic, single-site:
    features.structure.windows: [16]
    output: site
    score.false_positives: DRF, single-site
  DRF, single-site:
    features.structure.windows: [16]
  Logistic:
    output: site
    score.false_positives: DRF
  DRF, K = 0:
    potentials.smooth.params.k: {fixed: 0}
  DRF: {}
  Logistic, linear:
    classifiers.site.in: structure
    output: site
    score.false_positives: DRF, linear
  DRF, linear:
    classifiers.site.in: structure
  DRF, min-cut:
    potentials.smooth.params.k: {min: 0.5}
    solver: {use: mincut}

  # Not in the paper: learners that see what the solver does.
  Logistic, beside min-cut:
    output: site
    score.false_positives: DRF, min-cut, perceptron
  DRF, min-cut, perceptron:
    potentials.smooth.params.k: {min: 0.5}
    solver: {use: mincut}
    learner: {use: perceptron}
  Logistic, beside BP:
    output: site
    score.false_positives: DRF, BP, likelihood
  DRF, BP, likelihood:
    potentials.smooth.params.beta: 0.3
    solver: {use: bp}
    learner: {use: likelihood}
published:
  MRF: {false_positives_per_image: 2.36, detection_rate: 57.2}
  Logistic, single-site: {false_positives_per_image: 2.24, detection_rate: 45.5}
  DRF, single-site: {false_positives_per_image: 2.24, detection_rate: 60.9}
  Logistic: {false_positives_per_image: 1.37, detection_rate: 55.4}
  DRF, K = 0: {false_positives_per_image: 1.21, detection_rate: 68.6}
  DRF: {false_positives_per_image: 1.37, detection_rate: 70.5}
  Logistic, linear: {false_positives_per_image: 2.04, detection_rate: 55.0}
  DRF, linear: {false_positives_per_image: 2.04, detection_rate: 62.3}
  DRF, min-cut: {false_positives_per_image: 0.41, detection_rate: 24.3}
