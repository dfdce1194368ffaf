version: 1
features:
  bands: {use: bands}
  fine: {use: filters, in: bands, scales: [0.7, 1.4, 2.8]}
  broad: {use: filters, in: bands, scales: [5, 10, 20]}
  sift3: {use: sift, in: bands, bin: 3}
  sift6: {use: sift, in: bands, bin: 6}
  sift12: {use: sift, in: bands, bin: 12}
  colour: {use: colour, in: bands}
  position: {use: position}
  words: {use: codebook, in: [sift3, sift6, sift12, colour, fine]}
  near: {use: pool, in: words, radius: 1.5}
  around: {use: pool, in: words, radius: 4.5}
  far: {use: pool, in: words}
  fisher: {use: fisher, in: [sift3, sift6, sift12, colour, fine]}
  votes: {use: vote, in: [bands, detail, context]}
classifiers:
  detail: {use: mlp, in: [fine, broad, sift3, sift6, sift12, colour, position], layers: 2, epochs: 3, dropout: 0.05}
  context: {use: mlp, in: [sift3, sift6, sift12, colour, broad, near, around, far, position], dropout: 0.4, blackout: 0.15, rate: 0.001, smoothing: 0.05}
  presence: {use: presence, in: fisher, orientations: 2}
  final: {use: stack, in: [detail, context, presence, votes]}
