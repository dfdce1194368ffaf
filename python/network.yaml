# A classifier on the features of your own network:
#
#   potts run network.yaml --data DATASET --set features.mine.weights=network.onnx
version: 1
plugins: [.]
features:
  mine: {use: onnx, stride: 8}
classifiers:
  head: {use: logistic, in: mine}
