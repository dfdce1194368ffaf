# The comparison of Zhu, Chen, Lin, Lin and Yuille (NIPS 2008), and the share of
# each term in the shipped him pipeline.
version: 1
base: him
note: >-
  The published figures are for the test split of MSRC-21, and compare only with a run on that. Every
  row has the same classifiers. The paper's model has its six terms, with one weight each. Ours adds
  three terms, and gives each level its own weights.
rows:
  Classifier alone:
    output: local
  HIM, the paper's six terms:
    graph.in: local
    potentials.presence: null
    potentials.location: null
    potentials.ancestors: null
    potentials.evidence.per_level: false
    potentials.contrast.per_level: false
    potentials.consistency.per_level: false
    potentials.template.per_level: false
    potentials.template-class.per_level: false
  Classifier and presence at each pixel:
    graph: {use: grid, cell: 1}
    potentials:
      evidence: {use: evidence, in: local, params: {weight: {fixed: 1}}}
      presence: {use: evidence, in: scene}
    solver: {use: icm}
    learner: {use: search, caution: 0}
  HIM, ours: {}
  Without E1, evidence: {potentials.evidence: null}
  Without E2, contrast: {potentials.contrast: null}
  Without E3, consistency: {potentials.consistency: null}
  Without E4, co-occurrence: {potentials.cooccurrence: null}
  Without E5, template prior: {potentials.template: null}
  Without E6, template and class: {potentials.template-class: null}
  Without presence: {potentials.presence: null, graph.in: [local, place]}
  Without location: {potentials.location: null, graph.in: [local, scene]}
  Without ancestors: {potentials.ancestors: null}
published:
  Classifier alone: {global_accuracy: 75.9, average_accuracy: 67.2}
  HIM, the paper's six terms: {global_accuracy: 81.2, average_accuracy: 74.1}
