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
def results_folder(out: str) -> Iterator[Folder]:
    folder = open_folder(out)
    _refuse_long_work(folder)
    folder.make()
    yield folder
    folder.push()


@contextlib.contextmanager
def held_results(out: str, skip: tuple[str, ...], own: str = "") -> Iterator[Folder]:
    """For a command that resumes: it has the folder to itself, with what was there but `skip`."""
    folder = open_folder(out)
    with leased(folder):
        _refuse_long_work(folder, own)
        folder.pull(skip)
        yield folder
        folder.push()


def _refuse_long_work(folder: Folder, own: str = "") -> None:
    """`own` is the sign of the caller's own long work, if it is such a command."""
    for sign, work in _LONG_WORK.items():
        if sign != own and folder.read(sign) is not None:
            raise InputError(
                f"{folder} holds {work}, whose result.json would be lost; "
                f"set out= to another folder, such as {folder}/more"
            )


@contextlib.contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with how much is done. The bar shows only in a terminal."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
