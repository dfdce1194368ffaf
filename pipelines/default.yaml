# The default pipeline: for photographs, aerial tiles and micrographs alike.
# Options that are left out are derived from the data; a run's pipeline.yaml shows them.
version: 1

features:
  bands: {use: bands}

  # What is at each place.
  fine: {use: filters, in: bands, scales: [0.7, 1.4, 2.8]}
  broad: {use: filters, in: bands, scales: [5, 10, 20]}
  sift3: {use: sift, in: bands, bin: 3}
  sift6: {use: sift, in: bands, bin: 6}
  sift12: {use: sift, in: bands, bin: 12}
  colour: {use: colour, in: bands}
  position: {use: position}

  # What is around it.
  words: {use: codebook, in: [sift3, sift6, sift12, colour, fine], words: 192}
  near: {use: region, in: [words, bands]}
  far: {use: pool, in: words}

  # What is in the whole image.
  fisher: {use: fisher, in: [sift3, sift6, sift12, colour]}
  votes: {use: vote, in: context}

# An mlp lists its most local inputs first: with few labels it reads only those.
classifiers:
  # Learns its own filters, for thin and small things.
  shapes: {use: convnet, in: [bands, position], work: 1}
  # Sees each place as it is, for classes that differ in colour or brightness.
  detail:
    use: mlp
    in: [fine, broad, position]
    hidden: 64
    per_class: 2
    megapixels: 6
    rate: 0.012
    decay: 0.1
    dropout: 0.01
    blackout: 0.01
  # Sees far, at any distance and in any light.
  context:
    use: mlp
    in: [fine, broad, sift3, sift6, sift12, colour, near, far, position]
    least_inputs: 6
    layers: 1
    zoom: 1.5
    exposure: 1.3
    blackout: 0.15
    smoothing: 0.05
  presence: {use: presence, in: fisher, orientations: 2, balance: 1}
  location: {use: location, cell: 8}
  # Weighs the others on images that they have not seen, and leaves out those that do not help.
  final: {use: stack, in: [detail, shapes, context, presence, location, votes]}

# The random field, as far as it pays on held-out images.
graph: {use: grid, budget: 6}
potentials:
  evidence: {use: evidence, in: final, params: {weight: {fixed: 1}}}
  edges: {use: contrast, in: bands, optional: true, params: {strength: {init: 0.3, max: 3}, base: {fixed: 0}, sharpness: {fixed: 1}}}
  labels: {use: label-set, optional: true, params: {cost: {max: 0.01}, pairs: {fixed: true}}}
solver: {use: expansion, start: final, optional: true}
learner: {use: search, metric: image_iou, evaluations: 7, megapixels: 2.5}

# A short trial chooses among these.
branches:
  # Where the wider scene tells nothing, its time goes to the convolutional network.
  local:
    classifiers.final.in: [detail, shapes, location]
    classifiers.final.gain: 0.02 # detail takes longer to label with than shapes, so it must help more
    classifiers.shapes.work: 1.8
  # The same, with a head start from the filters.
  filtered:
    classifiers.final.in: [detail, shapes, location]
    classifiers.shapes: {use: convnet, in: [bands, fine, broad], work: 1.8}
  # For volumes in which depth does not help: as local, on each slice alone.
  slices:
    classifiers.final.in: [detail, shapes, location]
    classifiers.shapes.work: 1.8
    classifiers.shapes.depth: 1
    features.fine.dimensions: 2
    features.broad.dimensions: 2
    graph.flat: true
  # Not tried, but taken for scribbles, which are too little to learn filters from or to weigh classifiers on.
  scribbles:
    classifiers.final.in: [context]
    potentials.evidence.in: context
    solver.start: context
    classifiers.context.zoom: 1
    classifiers.context.exposure: 1
    classifiers.context.epochs: 1
    classifiers.context.rate: 0.005
  # Tried against that on multispectral images and on maps: each pixel's own values decide, so a river of one pixel is kept.
  spectra:
    classifiers.detail: {use: logistic, in: image}
    classifiers.shapes: {use: forest, in: image}
    classifiers.final.in: [detail, shapes]
