# A pixel classifier on this plugin's features.
version: 1
plugins: [.]
features:
  colour: {use: chroma, cell: 4}
classifiers:
  site: {use: logistic, in: colour}
