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

# The networks list their most local inputs first: with a few scribbles they read only those.
classifiers:
  # Narrow, on a lattice as fine as the masks need.
  detail:
    use: mlp
    in: [fine, broad, sift3, sift6, sift12, colour, position]
    hidden: 64
    per_class: 2
    layers: 2
    megapixels: 20
    rate: 0.012
  # Wide, and sees far.
  context:
    use: mlp
    in: [fine, broad, sift3, sift6, sift12, colour, near, far, position]
    least_inputs: 6
    blackout: 0.15
    smoothing: 0.05
  presence: {use: presence, in: fisher, orientations: 2, balance: 1}
  location: {use: location, cell: 8}
  # Weighs the others on images that they have not seen.
  final: {use: stack, in: [detail, context, presence, location, votes]}
