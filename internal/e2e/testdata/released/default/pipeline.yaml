version: 1
data: ../data/colour.yaml
seed: 0
score: {cell: 1}
features:
  bands: {use: bands, in: image, cell: 1, keep: 12}
  fine: {use: filters, in: bands, scales: [0.7, 1.4, 2.8], cell: 2}
  broad: {use: filters, in: bands, scales: [5, 10, 20], cell: 4}
  sift3: {use: sift, in: bands, bin: 3, cell: 4, dims: 12, floor: 0.01}
  sift6: {use: sift, in: bands, bin: 6, cell: 4, dims: 12, floor: 0.01}
  sift12: {use: sift, in: bands, bin: 12, cell: 4, dims: 12, floor: 0.01}
  colour: {use: colour, in: bands, bin: 4, cell: 4, dims: 8}
  position: {use: position, cell: 16, waves: 4}
  words: {use: codebook, in: [sift3, sift6, sift12, colour, fine], words: 16, cell: 8}
  near: {use: region, in: [words, bands], radius: 8, contrast: 0.7, root: true}
  far: {use: pool, in: words, radius: 5, cell: 16, root: true}
  fisher: {use: fisher, in: [sift3, sift6, sift12, colour], components: 4, dims: 8, cells: 2500, samples: 20000, images: 100}
  votes: {use: vote, in: context, cell: 0}
classifiers:
  context: {use: mlp, in: [fine, broad, sift3, sift6, sift12, colour, near, far, position], inputs: 9, least_inputs: 6, hidden: 16, layers: 2, samples: 87985, megapixels: 60, views: 8, orientations: 8, zoom: 1, exposure: 1, balance: 0.5, epochs: 3, rate: 0.003, decay: 0.19, dropout: 0.14, blackout: 0.15, smoothing: 0.05}
  detail: {use: mlp, in: [fine, broad, sift3, sift6, sift12, colour, position], inputs: 7, least_inputs: 1, hidden: 16, layers: 2, samples: 87985, megapixels: 20, views: 8, orientations: 8, zoom: 1, exposure: 1, balance: 0.5, epochs: 3, rate: 0.006, decay: 0.19, dropout: 0.14, blackout: 0.05, smoothing: 0.02}
  presence: {use: presence, in: fisher, ridge: 0.1, balance: 1, images: 1500, orientations: 2}
  location: {use: location, side: 16, cell: 8, orientations: 2}
  final: {use: stack, in: [detail, context, presence, location, votes], samples: 50000, balance: 0.25, gain: 0.002, weights: [1.45, 0, 0, 0.727, 0, 0]}
