# This plugin's classifier, on the image's own bands.
version: 1
plugins: [.]
classifiers:
  site: {use: centroid}
