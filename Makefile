# Each target sets up whatever it needs.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
SYSTEM := sh .ci/system-packages
SCREEN := 1600x1000
XVFB = $(if $(shell command -v xvfb-run),xvfb-run -a -s "-screen 0 $(SCREEN)x24")
TOOLS := build/tools
SYSTEMS ?= windows linux macos

.PHONY: run test lint bench pictures installer test-windows test-linux signatures constraints

run: system-window .venv/.warm
	$(BIN)/python main.py $(if $(FILE),"$(FILE)")

test: lint
	$(XVFB) $(BIN)/python -m pytest -q -n 2 --dist loadfile $(TESTS)

lint: system-window system-tests .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

# These variables hold OpenBLAS to an old processor's kernels, for us and for the peers.
bench: system-window system-tests system-peers .venv/.bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(XVFB) $(BIN)/python -m benchmarks $(CASES)

pictures: system-window system-tests .venv/.docs
	for script in docs/figures/*.py; do PYTHONPATH=. $(XVFB) $(BIN)/python $$script || exit 1; done

installer: system-window system-installer $(TOOLS)/.ready
	$(TOOLS)/bin/python packaging/build.py $(SYSTEMS)

# Windows keeps a window and its frame within the screen.
test-windows: SCREEN := 1920x1200

# Each of these builds one file afresh, and tries it as a user would.
test-windows test-linux: test-%: system-tests system-trials
	$(MAKE) installer SYSTEMS=$*
	$(XVFB) $(TOOLS)/bin/python packaging/try_$*.py $(TESTS)

signatures: test
	$(BIN)/python packaging/compile_kernels.py --record

# Intel Macs need an older Numba, and the llvmlite and NumPy that go with it.
constraints: .venv/.dev .venv/.bench .venv/.docs
	$(BIN)/python -m pip list --format freeze --exclude lowdim --exclude pip | sed -E \
	    's/^(llvmlite|numba|numpy)==.*/&; sys_platform != "darwin" or platform_machine != "x86_64"/' \
	    > constraints.txt

system-%:
	@$(SYSTEM) $*

.venv/pyvenv.cfg:
	@$(PYTHON) -c "import ensurepip" 2>/dev/null || $(SYSTEM) python
	$(PYTHON) -m venv .venv

$(TOOLS)/.ready: packaging/tools.txt
	@$(PYTHON) -c "import ensurepip" 2>/dev/null || $(SYSTEM) python
	$(PYTHON) -m venv $(TOOLS)
	$(TOOLS)/bin/python -m pip install --quiet --requirement $<
	@touch $@

.venv/.run: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) --editable .
	@touch $@

# The window finishes the job in the background if this fails, or when the code has changed since.
.venv/.warm: .venv/.run
	@echo "Compiling the methods. This happens once, and takes a minute or so."
	-$(BIN)/python -P -m lowdim.engine.warmup
	-$(BIN)/python -P -c "from lowdim.gui.drawing.points.sprites import compile_kernels; compile_kernels(True)"
	@touch $@

.venv/.dev .venv/.bench .venv/.docs: .venv/.%: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) --editable ".[$*]"
	@touch $@ .venv/.run
