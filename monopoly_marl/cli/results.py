"""Where a command other than `train` puts its results."""

from pathlib import Path

from monopoly_marl.errors import InputError
from monopoly_marl.files import make_folder


def results_folder(out: str) -> Path:
    folder = Path(out).expanduser()
    if (folder / "run.json").exists():
        raise InputError(
            f"{folder} holds a training run, whose result.json would be lost; "
            f"set out= to another folder, such as {folder / 'evaluation'}"
        )
    make_folder(folder)
    return folder
