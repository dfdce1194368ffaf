# The comparison of Zhu, Chen, Lin, Lin and Yuille (NIPS 2008), and the share of
# each term in the shipped him pipeline.
version: 1
base: him
note: >-
  The published figures are for the test split of MSRC-21, and compare only with a run on that. Every
  row has the same classifiers. The paper's model has its six terms, with one weight each. Ours adds
  three terms, and gives each level its own weights. Terms are removed from its starting weights, with
  nothing learned again.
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
  Classifier and presence, with no edges: &flat
    graph: {use: grid, cell: 2}
    potentials.evidence: {use: evidence, in: local, params: {weight: {fixed: 1}}}
    potentials.presence: {use: evidence, in: scene}
    potentials.contrast: null
    potentials.consistency: null
    potentials.cooccurrence: null
    potentials.template: null
    potentials.template-class: null
    potentials.location: null
    potentials.ancestors: null
    solver: {use: icm}
    learner: {use: search, caution: 0, evaluations: 16}
  Those and location, with no edges:
    <<: *flat
    potentials.location: {use: evidence, in: place}
  Flat grid CRF on all three:
    <<: *flat
    graph: {use: grid, cell: 4}
    potentials.location: {use: evidence, in: place}
    potentials.contrast: {use: contrast}
    solver: {use: expansion}
  HIM, ours: {}
  Ours, with its starting weights: &start {learner: null}
  Without E1, evidence: {<<: *start, potentials.evidence: null}
  Without E2, contrast: {<<: *start, potentials.contrast: null}
  Without E3, consistency: {<<: *start, potentials.consistency: null}
  Without E4, co-occurrence: {<<: *start, potentials.cooccurrence: null}
  Without E5, template prior: {<<: *start, potentials.template: null}
  Without E6, template and class: {<<: *start, potentials.template-class: null}
  Without presence: {<<: *start, potentials.presence: null}
  Without location: {<<: *start, potentials.location: null}
  Without ancestors: {<<: *start, potentials.ancestors: null}
published:
  Classifier alone: {global_accuracy: 75.9, average_accuracy: 67.2}
  HIM, the paper's six terms: {global_accuracy: 81.2, average_accuracy: 74.1}
