# The comparison of Zhu, Chen, Lin, Lin and Yuille (NIPS 2008), and the share of
# each part in the result.
version: 1
base: him
note: >-
  The published figures are for the test split of MSRC-21, and compare only with a run on that. The
  paper's model has its six terms over the boosted classifier. Ours gives them further evidence. Every
  row learns its weights afresh, on the same held-out outputs.
rows:
  Classifier alone:
    output: local
  HIM, the paper's six terms:
    graph.in: local
    potentials.evidence.in: local
    potentials.cooccurrence: {use: template-sets}
  Classifier, presence and location, at each pixel:
    output: combined
  HIM, ours: {}
  Six terms, with E4 learned from a flat start:
    graph.in: local
    potentials.evidence.in: local
    potentials.cooccurrence: {use: cooccurrence}
  E1 and E4 alone:
    graph.in: local
    potentials.evidence.in: local
    potentials.cooccurrence: {use: template-sets}
    potentials.contrast: null
    potentials.consistency: null
    potentials.template: null
    potentials.template-class: null
published:
  Classifier alone: {global_accuracy: 75.9, average_accuracy: 67.2}
  HIM, the paper's six terms: {global_accuracy: 81.2, average_accuracy: 74.1}
