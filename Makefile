PYTHON ?= python3
BIN := .venv/bin
CONTRACT := tests/algorithms/test_contract.py

.PHONY: run test lint types contract bench clean

run: .venv/installed
	$(BIN)/evorun experiment=tour

# Given whole files or whole algorithms, the workers compile different kernels, and share them through the cache.
# With bounds checks set either way, no kernel is compiled a second time for a test's own calls.
test: lint types
	NUMBA_BOUNDSCHECK=0 $(BIN)/pytest -n auto --dist loadfile --durations 10 --ignore $(CONTRACT)
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -n auto --dist loadgroup $(CONTRACT)
	rm -rf build/regression
	NUMBA_BOUNDSCHECK=0 $(BIN)/evorun check tests/regression.yaml output=build/regression --junit build/regression.xml

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# These tools cannot follow pyproject.toml's folder mapping, so they get the installed layout.
types: .venv/installed
	rm -rf build/layout && mkdir -p build/layout
	cp -R evorun build/layout/ && cp -R conf problems build/layout/evorun/
	cd build/layout && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../mypy -p evorun
	cd build/layout && ../../$(BIN)/lint-imports ../../pyproject.toml --no-cache

contract: .venv/installed
	$(BIN)/evorun check-plugin $(PLUGIN)

bench: .venv/installed
	$(BIN)/pip install --quiet -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ONLY)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[antenna,bbob,cluster,test]'
	touch $@

clean:
	rm -rf .venv build *.egg-info
