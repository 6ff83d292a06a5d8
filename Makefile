PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALL := "$(BIN)/python" -m pip install --quiet --disable-pip-version-check -c constraints.txt

# Byway reads agent logs and writes agent settings, so it only ever sees a throwaway home here.
ISOLATED := home=$$(mktemp -d) && env -i HOME="$$home" LANG=C.UTF-8 TERM="$$TERM" PATH="$$PATH"
MODEL := BYWAY_MEMORY_MODEL_FOLDER="$(CURDIR)/.tools/model"
TIDY := ; status=$$?; rm -rf "$$home"; exit $$status

.PHONY: run test test-all model lint docs bench

run: .venv/core
	@$(ISOLATED) "$(BIN)/byway" demo $(TIDY)

test: .venv/test
	@$(ISOLATED) "$(BIN)/pytest" -q -n auto -m "not slow" $(ARGS) $(TIDY)

# Also the tests that drive agent clients, a browser and PostgreSQL, where those are installed.
test-all: .venv/dev
	@$(ISOLATED) $(MODEL) "$(BIN)/pytest" -q -n auto $(ARGS) $(TIDY)

# The sentence model that some of those tests use. Only download settings are passed on.
model: .venv/dev
	@$(ISOLATED) $(MODEL) $$(env | grep -E '^(HF_HUB_[A-Z_]+|SSL_CERT_[A-Z]+|HTTPS_PROXY)=[^ ]*$$') \
		"$(BIN)/byway" -C "$$home" semantic $(TIDY)

lint: .venv/dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# The command and settings references come from the code.
docs: .venv/core
	@$(ISOLATED) "$(BIN)/python" docs/generate.py $(TIDY)

bench: .venv/dev
	@"$(BIN)/python" -m benchmarks $(ARGS)

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) -e .
	@touch $@

.venv/test .venv/dev: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) -e ".[$(@F)]"
	@touch $@ .venv/core
