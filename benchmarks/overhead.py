"""The share of a search's processor time that is spent outside the kernels, sampled by Linux's `perf`.

usage: python -m benchmarks.overhead [--seconds S] [--grammar G] [--search S] [--protocol P] [SET...]

Samples are taken from the loaded data to the refitted winner, on one thread, and sorted by the shared object that
they fell in. "Kernels" are our compiled modules, with libm: they call it for logarithms, and Python all but never
does. Everything else is outside. That includes libc and the operating system, though kernels cause some of their
copying, allocation and page faults, so the share outside errs on the high side.
"""

import argparse
import os
import signal
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.suites import load
from benchmarks.timing import RatioTable
from synth import SynthClassifier, kernels

PLACES = ("Kernels", "libm", "Python", "NumPy", "libc", "Other")
KERNELS = tuple(str(Path(folder).resolve()) for folder in kernels.__path__)


@contextmanager
def sampled(into: Path) -> Iterator[None]:
    """Sample this process while the block runs."""
    command = ["perf", "record", "-q", "-e", "cpu-clock", "-F", "997", "-p", str(os.getpid()), "-o", str(into)]
    with subprocess.Popen([*command, "-D", "-1", "--control", "fd:0,1"], stdin=-1, stdout=-1, bufsize=0) as perf:
        assert perf.stdin and perf.stdout
        perf.stdin.write(b"enable\n")
        if not perf.stdout.readline():
            raise SystemExit("perf could not sample this process.")
        try:
            yield
        finally:
            perf.send_signal(signal.SIGINT)
            perf.wait()


def place_of(library: str) -> str:
    if library.startswith(KERNELS):
        return "Kernels"
    name = Path(library).name
    if name.startswith(("libm.", "libm-")):
        return "libm"
    if name.startswith(("libc.", "libc-")):
        return "libc"
    return "NumPy" if "numpy" in library else "Python" if name.startswith(("python", "libpython")) else "Other"


def count_samples(recording: Path) -> Counter[str]:
    listing = subprocess.check_output(["perf", "script", "-F", "ip,dso", "-i", str(recording)], text=True)
    return Counter(place_of(line.partition("(")[2].removesuffix(")")) for line in listing.splitlines())


def measure(search: SynthClassifier, name: str) -> dict[str, float]:
    features, labels = load(name)
    with tempfile.TemporaryDirectory() as folder:
        with sampled(recording := Path(folder, "perf.data")):
            search.fit(features, labels)
        samples = count_samples(recording)
    shares = {f"{place} %": 100 * samples[place] / samples.total() for place in PLACES}
    return {"Evaluations": search.n_evaluations_, **shares, "Outside %": 100 - shares["Kernels %"] - shares["libm %"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", default=["singh-2002", "credit-g"])
    parser.add_argument("--seconds", type=float, default=10)
    for option in ("grammar", "search", "protocol"):
        parser.add_argument(f"--{option}", default=SynthClassifier().get_params()[option])
    options = vars(parser.parse_args())
    names, seconds = options.pop("sets"), options.pop("seconds")
    table = RatioTable()
    for name in names:
        table.add(name, measure(SynthClassifier(time_limit=seconds, random_state=0, **options), name))


if __name__ == "__main__":
    main()
