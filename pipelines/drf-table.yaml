# Kumar and Hebert's comparison (Discriminative Random Fields, ICCV 2003).
version: 1
base: drf
rows:
  DRF: {}
