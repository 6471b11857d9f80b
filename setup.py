"""Build the Cython kernels, and map `kernels/` and `grammars/` into the `synth` package."""

import os
import shutil
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

KERNELS = Path("kernels")
HEADERS = Path("build/pxd")

# Cython finds `synth.kernels.x` only at the path synth/kernels/x.pxd, which the checkout lacks.
staged = HEADERS / "synth" / "kernels"
shutil.rmtree(HEADERS, ignore_errors=True)
staged.mkdir(parents=True)
for header in KERNELS.glob("*.pxd"):
    shutil.copy2(header, staged)

# Fused multiply-adds round differently, and would let one seed give two models on two machines.
FLAGS = ["/O2"] if os.name == "nt" else ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-Wno-unused-function"]

setup(
    packages=[*find_packages(include=["synth", "synth.*"]), "synth.kernels", "synth.grammars"],
    package_dir={"synth": "synth", "synth.kernels": "kernels", "synth.grammars": "grammars"},
    ext_modules=cythonize(
        [
            Extension(f"synth.kernels.{source.stem}", [str(source)], extra_compile_args=FLAGS)
            for source in sorted(KERNELS.glob("*.pyx"))
        ],
        build_dir="build/cython",
        include_path=[str(HEADERS)],
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "cdivision": True,
            "initializedcheck": False,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
