"""What the commands other than `train` share: a folder for results, and a bar for progress."""

import contextlib
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import Progress

from monopoly_marl.errors import InputError
from monopoly_marl.storage.folders import Folder, open_folder
from monopoly_marl.storage.lease import leased


@contextlib.contextmanager
def results_folder(out: str) -> Iterator[Folder]:
    folder = open_folder(out)
    if folder.read("run.json") is not None:
        raise InputError(
            f"{folder} holds a training run, whose result.json would be lost; "
            f"set out= to another folder, such as {folder}/more"
        )
    folder.make()
    yield folder
    folder.push()


@contextlib.contextmanager
def held_results(out: str, skip: tuple[str, ...]) -> Iterator[Folder]:
    """For a command that resumes: it has the folder to itself, with what was there but `skip`."""
    with leased(open_folder(out)), results_folder(out) as folder:
        folder.pull(skip)
        yield folder


@contextlib.contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with how much is done. The bar shows only in a terminal."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
