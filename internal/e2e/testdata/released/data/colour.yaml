images: images/*.png
masks: masks/*.png
classes:
  field: 0
  house: 1
  pond: 2
splits:
  train: ["*/train*"]
  validation: ["*/validation*"]
  test: ["*/test*"]
