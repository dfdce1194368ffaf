# The comparison of Zhu, Chen, Lin, Lin and Yuille (NIPS 2008), and the share of
# each part in the shipped him pipeline.
version: 1
base: him
note: >-
  The published figures are for the test split of MSRC-21, and compare only with a run on that. The
  paper's model has its six terms over the boosted classifier, with one weight each. Ours gives them
  further evidence, and each level its own weights. Every row learns its weights afresh, on the same
  held-out outputs.
rows:
  Classifier alone:
    output: local
  HIM, the paper's six terms:
    graph.in: local
    potentials.evidence.in: local
    potentials.evidence.per_level: false
    potentials.contrast.per_level: false
    potentials.consistency.per_level: false
    potentials.template.per_level: false
    potentials.template-class.per_level: false
  Classifier and presence, at each pixel:
    classifiers.combined.in: [local, scene]
    output: combined
  Those and location, at each pixel:
    output: combined
  Flat grid CRF on all three:
    graph: {use: grid, cell: 5}
    potentials.evidence: {use: evidence, in: combined, params: {weight: {fixed: 1}}}
    potentials.contrast: {use: contrast}
    potentials.consistency: null
    potentials.cooccurrence: null
    potentials.template: null
    potentials.template-class: null
    solver: {use: expansion}
    learner: {use: search, caution: 0, evaluations: 12, megapixels: 8}
  HIM, ours: {}
  Without E1, evidence: {potentials.evidence: null}
  Without E2, contrast: {potentials.contrast: null}
  Without E3, consistency: {potentials.consistency: null}
  Without E4, co-occurrence: {potentials.cooccurrence: null}
  Without E5, template prior: {potentials.template: null}
  Without E6, template and class: {potentials.template-class: null}
  Without presence: {classifiers.combined.in: [local, place]}
  Without location: {classifiers.combined.in: [local, scene]}
published:
  Classifier alone: {global_accuracy: 75.9, average_accuracy: 67.2}
  HIM, the paper's six terms: {global_accuracy: 81.2, average_accuracy: 74.1}
