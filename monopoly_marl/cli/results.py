"""What the commands other than `train` share: a folder for results, and a bar for progress."""

import contextlib
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import Progress

from monopoly_marl.errors import InputError
from monopoly_marl.storage.folders import Folder, open_folder
from monopoly_marl.storage.lease import leased

_LONG_WORK = {"run.json": "a training run", "lineage.npz": "an evolution"}


@contextlib.contextmanager
def results_folder(out: str, own: str = "") -> Iterator[Folder]:
    """`own` is the sign of the caller's own long work, if it is such a command."""
    folder = open_folder(out)
    for sign in sorted(_LONG_WORK.keys() - {own}):
        if folder.read(sign) is None:
            continue
        raise InputError(
            f"{folder} holds {_LONG_WORK[sign]}, whose result.json would be lost; "
            f"set out= to another folder, such as {folder}/more"
        )
    folder.make()
    yield folder
    folder.push()


@contextlib.contextmanager
def held_results(out: str, skip: tuple[str, ...], own: str = "") -> Iterator[Folder]:
    """For a command that resumes: it has the folder to itself, with what was there but `skip`."""
    with leased(open_folder(out)), results_folder(out, own) as folder:
        folder.pull(skip)
        yield folder


@contextlib.contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with how much is done. The bar shows only in a terminal."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
