"""A folder by its address. Work is always done on local files, at `path`."""

import contextlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

from monopoly_marl.errors import InputError, StorageError
from monopoly_marl.files import make_folder, user_path

if TYPE_CHECKING:
    from monopoly_marl.storage.lease import Lease


class Folder:
    """On a disk, local or mounted. There, the local files are the folder itself."""

    lease: "Lease | None" = None  # while this process holds the folder

    def __init__(self, path: Path) -> None:
        self.path, self.address = path, str(path)

    def __str__(self) -> str:
        return self.address

    def below(self, name: str) -> str:
        """The address of something inside, which holds in any process."""
        return str(self.path.resolve() / name)

    def make(self) -> None:
        make_folder(self.path)

    def pull(self, skip: tuple[str, ...] = ()) -> None:
        """Bring the local files up to date, but for the names that begin as those in `skip`."""

    def push(self) -> None:
        """Store whatever has changed among the local files."""
        if self.lease:
            self.lease.check()

    def check_held(self) -> None:
        """Before writing here. A store that is out of reach can't object to the local copy."""
        if self.lease:
            with contextlib.suppress(StorageError):
                self.lease.check()

    # The rest act on the stored folder itself, at once.

    def names(self, folder: str) -> list[str]:
        try:
            return sorted(path.name for path in (self.path / folder).iterdir())
        except (FileNotFoundError, NotADirectoryError):
            return []

    def read(self, name: str) -> bytes | None:
        try:
            return (self.path / name).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def create(self, name: str, data: bytes) -> bool:
        """Make a file unless it exists. Of several who try at once, one succeeds."""
        path = self.path / name
        try:
            path.parent.mkdir(exist_ok=True)
            with path.open("xb") as file:
                file.write(data)
        except FileExistsError:
            return False
        except OSError as error:
            self.delete(name)
            raise StorageError(f"cannot write to {self}: {error.strerror}") from None
        return True

    def overwrite(self, name: str, data: bytes) -> None:
        """In place, which a full disk still allows."""
        with (self.path / name).open("r+b") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())

    def delete(self, name: str) -> None:
        with contextlib.suppress(OSError):
            (self.path / name).unlink()
            (self.path / name).parent.rmdir()


def is_remote(address: str | Path) -> bool:
    return "://" in str(address)


def open_folder(address: str | Path) -> Folder:
    if not is_remote(address):
        return Folder(user_path(address))
    if not str(address).startswith("s3://"):
        raise InputError(f"{address} is neither a path nor an s3:// address")
    from monopoly_marl.storage.s3 import S3Folder

    return S3Folder(str(address))
