images: deep/*.tif
masks: masks/*.png
classes:
  other: [0, 2]
  house: 1
splits:
  train: ["*/train*"]
  validation: ["*/validation*"]
  test: ["*/test*"]
