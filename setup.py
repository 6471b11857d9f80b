"""Build the Cython kernels, and map `kernels/` and `grammars/` into the `synth` package."""

import os
import shutil
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

KERNELS = Path("kernels")
# `make sanitize` sets this, for a build that checks every access and has a folder of its own.
SANITIZE = bool(os.environ.get("SYNTH_SANITIZE"))
BUILD = Path("build/sanitize" if SANITIZE else "build")
HEADERS = BUILD / "pxd"

# Cython finds `synth.kernels.x` only at the path synth/kernels/x.pxd, which the checkout lacks.
staged = HEADERS / "synth" / "kernels"
shutil.rmtree(HEADERS, ignore_errors=True)
staged.mkdir(parents=True)
for header in KERNELS.glob("*.pxd"):
    shutil.copy2(header, staged)

# Fused multiply-adds round differently, and would let one seed give two models on two machines.
FLAGS = ["/O2"] if os.name == "nt" else ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-Wno-unused-function"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow"] if SANITIZE else []
if SANITIZE:
    # Python's own flags make signed overflow wrap, which would hide it.
    FLAGS += ["-O0", "-g1", "-fno-wrapv", *SANITIZERS]

modules = {f"synth.kernels.{source.stem}": [str(source)] for source in sorted(KERNELS.glob("*.pyx"))}
# Cython's memoryview code is most of each module. Compiling it once keeps the sanitized build cheap.
SHARED = "synth.kernels._memoryviews" if SANITIZE else None
if SHARED:
    modules[SHARED] = []

setup(
    packages=[*find_packages(include=["synth", "synth.*"]), "synth.kernels", "synth.grammars"],
    package_dir={"synth": "synth", "synth.kernels": "kernels", "synth.grammars": "grammars"},
    ext_modules=cythonize(
        [
            Extension(name, sources, extra_compile_args=FLAGS, extra_link_args=SANITIZERS)
            for name, sources in modules.items()
        ],
        build_dir=str(BUILD / "cython"),
        include_path=[str(HEADERS)],
        shared_utility_qualified_name=SHARED,
        compiler_directives={
            "language_level": 3,
            "boundscheck": SANITIZE,
            "wraparound": False,
            "cdivision": True,
            "initializedcheck": SANITIZE,
            "auto_pickle": False,
            "show_performance_hints": not SANITIZE,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
