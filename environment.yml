# What comes from conda-forge. pip then adds the rest of what pyproject.toml asks for.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - qgis=3.44
  - sqlite>=3.45  # an older build overwrites libsqlite, and QGIS then fails to start
  - mesalib>=26  # older builds have no GLX driver, and the 3D view needs one under Xvfb
  - xorg-xvfb-server
  - cbor2
  - click
  - matplotlib-base
  - numba
  - numpy
  - pyogrio
  - pyproj
  - pyserial
  - rasterio
  - rich
  - scipy
  - shapely
  - websockets
  - pip
