PYTHON ?= python3
READY := .conda/ready
RUN := tools/in-env
QGIS ?= 3.44
# Only the command line sets these: a shell's own EMAIL must not end up in the zip.
EMAIL =
REPOSITORY =
TRACKER =
HOMEPAGE =
LOCALE =

.PHONY: screenshots translations zip try-zip try-pip try-qt6 demo test lint qgis docs env accuracy bench

demo: $(READY)  ## a simulated survey in QGIS; with no display, its results land in demo/
	$(RUN) python -m tools.desktop demo

test: $(READY)  ## the third process uses the time that the live tests spend waiting
	$(RUN) python -m pytest --numprocesses 3 --dist worksteal

lint: $(READY)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

accuracy: $(READY)  ## the accuracy table of benchmarks/README.md, in about six minutes
	$(RUN) python -m benchmarks.accuracy

bench: $(READY)  ## the speed table of benchmarks/README.md; PARTS=clouds runs one part
	$(RUN) python -m benchmarks.speed $(PARTS)

qgis: $(READY)  ## QGIS with the plugin, for a real survey
	$(RUN) python -m tools.desktop open

docs: $(READY)  ## the page that is written from the code
	$(RUN) python -m tools.settings_page > docs/settings.md

screenshots: $(READY)  ## docs/images, by following the tutorial; SCRIPTS=cave takes one
	$(RUN) python -m tools.screenshots $(SCRIPTS)

translations: $(READY)  ## the catalogue and each translation in i18n/; LOCALE=de begins one
	$(RUN) python -m tools.translations --locale="$(LOCALE)"

zip:  ## the plugin, in dist/
	$(PYTHON) tools/plugin_zip.py --email="$(EMAIL)" --repository="$(REPOSITORY)" \
		--tracker="$(TRACKER)" --homepage="$(HOMEPAGE)"

try-zip: $(READY)  ## the zip in a bare QGIS, from consent to an export; also with QGIS=3.40
	$(RUN) python -m tools.try_zip $(QGIS)

try-pip: $(READY)  ## the last commit, installed by pip as a wheel and from git
	$(RUN) python -m tools.try_pip

try-qt6: $(READY)  ## the forms and Qt's names, against PyQt6
	$(RUN) python -m tools.try_qt6

env: $(READY)

$(READY): environment.yml pyproject.toml
	$(PYTHON) tools/create_environment.py
	$(RUN) python -m pip install --quiet --root-user-action=ignore --editable ".[dev]"
	-$(RUN) rossurface precompile
	touch $@
