"""Weka 3.6 as a peer and a reference. Needs a JDK, and Debian's `weka` or a path in WEKA_JAR."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from markerscope.records import Floats, Ints

JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")


def rank(name: str, values: Floats, codes: Ints, runs: int = 1) -> tuple[float, Floats]:
    """The best seconds of `runs` in one Java process, and the scores."""
    seconds, rows = _run(values, codes, name, str(runs))
    return seconds, rows[0]


def j48(
    values: Floats, codes: Ints, panels: Sequence[Ints], runs: int = 1
) -> tuple[float, Ints, Ints]:
    """The best seconds, then leave-one-out calls and leaf counts, each panels x samples."""
    columns = (",".join(map(str, panel)) for panel in panels)
    seconds, rows = _run(values, codes, "c45", str(runs), *columns)
    return seconds, rows[::2].astype(int), rows[1::2].astype(int)


def _run(values: Floats, codes: Ints, *arguments: str) -> tuple[float, Floats]:
    numbers = np.append([*values.shape, codes.max() + 1], np.column_stack([values, codes]))
    command = ["java", "-cp", JAR, str(Path(__file__).with_name("RunWeka.java")), *arguments]
    output = subprocess.check_output(command, input=numbers.astype(">f8").tobytes())
    seconds, *rows = map(json.loads, output.splitlines())
    return seconds, np.array(rows)
