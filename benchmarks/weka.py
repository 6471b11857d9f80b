"""Time Weka, as a rival. WEKA_LIB names the folder of its jars, and Java 17 must be installed."""

import os
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path

from benchmarks.suites import data_folder

_CLASSES = Path("build/weka")


@cache
def _class_path() -> str:
    if not os.environ.get("WEKA_LIB"):
        sys.exit("Set WEKA_LIB to the folder of Weka's jars.")
    jars = str(Path(os.environ["WEKA_LIB"]) / "*")
    subprocess.run(["javac", "-cp", jars, "-d", _CLASSES, Path(__file__).with_name("WekaTimer.java")], check=True)
    return os.pathsep.join([jars, str(_CLASSES)])


def weka_seconds(name: str, classifier: str, *options: str, warm_up: float = 3, limit: float = 60) -> float | None:
    """The fastest of the fits that fill `warm_up` seconds, or None if Weka fails or none ends within `limit`.

    A fit longer than the warm-up runs once: the JIT compiler has done its work early in that one.
    """
    command = [
        *("java", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "-Dweka.packageManager.offline=true"),
        *("-cp", _class_path(), "WekaTimer", data_folder() / f"{name}.arff.gz", str(warm_up), classifier, *options),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as java:
        if not java.stdout.readline():
            sys.exit(f"Weka could not load {name}.")
        timer = threading.Timer(limit, java.kill)
        timer.start()
        times = [float(line) for line in java.stdout]
        timer.cancel()
    return min(times, default=None)
