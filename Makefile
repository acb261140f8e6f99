PYTHON ?= python3
READY := .conda/ready
RUN := tools/in-env

.PHONY: demo test lint qgis docs env accuracy

demo: $(READY)  ## a simulated survey in QGIS; with no display, its results land in demo/
	$(RUN) python -m tools.desktop demo

test: $(READY)
	$(RUN) python -m pytest --numprocesses 2 --dist worksteal

lint: $(READY)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

accuracy: $(READY)  ## the table of docs/accuracy.md, in about six minutes
	$(RUN) python -m benchmarks.accuracy

qgis: $(READY)  ## QGIS with the plugin, for a real survey
	$(RUN) python -m tools.desktop open

docs: $(READY)  ## the page that is written from the code
	$(RUN) python -m tools.settings_page > docs/settings.md

env: $(READY)

$(READY): environment.yml pyproject.toml
	$(PYTHON) tools/create_environment.py
	$(RUN) python -m pip install --quiet --root-user-action=ignore --editable ".[dev]"
	touch $@
