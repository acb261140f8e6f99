"""The colours that mean the same on every page. Each sets its text too, for QGIS's dark themes."""

GOOD_STYLE = "background: #c9efd2; color: #0b4d1e"
WARNING_STYLE = "background: #ffe9c2; color: #5c2e00"
FAULT_STYLE = "background: #ffd9d9; color: #7a0c1a"

# Of a bar that shows a share.
ENOUGH, SHORT, EMPTY, EDGE = "#74d48a", "#ffb454", "#f1f1f1", "#8a8a8a"
PALE = {ENOUGH: "#c9efd2", SHORT: "#ffe2b8"}
