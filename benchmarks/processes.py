"""Measures a whole process."""

import os
import subprocess
import sys
import tempfile
import time


def measured(command, runs=1):
    """The output, and the least seconds and peak megabytes of a few runs."""
    seconds, megabytes = [], []
    for _ in range(runs):
        with tempfile.TemporaryFile("w+") as output:
            start = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen([str(part) for part in command], stdout=output).pid, 0)
            seconds.append(time.perf_counter() - start)
            megabytes.append(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
            if status:
                raise RuntimeError(f"{command} ended with status {status}")
            output.seek(0)
            printed = output.read()
    return printed, min(seconds), min(megabytes)
