# The default pipeline, with the features of a pretrained network and a random field.
# Its first run downloads the network: see docs/pretrained.md.
version: 1
extends: default

features:
  dinov2: {use: dinov2}
  # The colours whose edges the random field follows.
  guide: {use: bands, keep: 3}

classifiers:
  # Each image is shown once and as it is, so that its features are computed once.
  objects:
    use: mlp
    in: [dinov2, fine, colour]
    least_inputs: 3
    orientations: 1
    views: 1
    layers: 1
    hidden: 128
    dropout: 0.5
    samples: 300000
  # It leaves out what does not help, on either side.
  final.in: [objects, detail, shapes, context, presence, location, votes]

potentials:
  edges: null
  labels: null
  appearance: {use: dense, in: guide, params: {weight: 4, distance: 20, difference: 0.4}}
# As in default, the field is left out where it gains nothing.
solver.use: meanfield
learner: {use: search, evaluations: 10, megapixels: 4}

# Where the network tells nothing, as on many micrographs, a short trial falls back on default's branches.
# This one is changed, and the others are kept.
branches.scribbles: {classifiers.final.in: [objects, detail, context]}
