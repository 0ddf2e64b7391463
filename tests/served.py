"""A real `serve` process on loopback."""

import contextlib
import re
import subprocess
from pathlib import Path

from lab import COMMAND, wait_until


@contextlib.contextmanager
def serving(folder, *words, command=COMMAND):
    """Gives the address that it printed, and the process."""
    log = Path(folder, "serve.log")
    with log.open("w") as file:
        words = [*command, "serve", "port=0", *words]
        process = subprocess.Popen(words, cwd=folder, stdout=file, stderr=file)
    try:
        found = wait_until(lambda: re.search(r"Open (\S+) ", log.read_text()), "serve", process)
        yield found[1], process
    finally:
        process.terminate()
        process.wait()
    assert "Traceback" not in log.read_text()
