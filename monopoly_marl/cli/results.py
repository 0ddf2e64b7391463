"""What the commands other than `train` share: a folder for results, and a bar for progress."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from monopoly_marl.errors import InputError
from monopoly_marl.files import make_folder, user_path


def results_folder(out: str) -> Path:
    folder = user_path(out)
    if (folder / "run.json").exists():
        raise InputError(
            f"{folder} holds a training run, whose result.json would be lost; "
            f"set out= to another folder, such as {folder / 'evaluation'}"
        )
    make_folder(folder)
    return folder


@contextlib.contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with how much is done. The bar shows only in a terminal."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
