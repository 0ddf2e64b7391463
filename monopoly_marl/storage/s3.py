"""A folder in S3, or in any store that speaks its protocol, worked on through a local copy.

The endpoint, region and keys are found as the AWS tools find them, in AWS_* variables and ~/.aws.
"""

import atexit
import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from monopoly_marl.errors import InputError, needs_extra
from monopoly_marl.storage.folders import Folder

_TAKEN = ("PreconditionFailed", "ConditionalRequestConflict")


class S3Folder(Folder):
    def __init__(self, address: str) -> None:
        self.address = address.rstrip("/")
        self.bucket, _, prefix = self.address.removeprefix("s3://").partition("/")
        self.prefix = f"{prefix}/" if prefix else ""
        # Left alone, the SDK looks for keys at the cloud metadata address.
        os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
        with needs_extra("cluster", "an s3:// address"):
            import boto3
            from botocore.config import Config
        with self._errors():
            patience = Config(connect_timeout=5, read_timeout=20, retries={"max_attempts": 2})
            self._client = boto3.Session().client("s3", config=patience)
        self.path = Path(tempfile.mkdtemp(prefix="monopoly-marl-"))
        self._stored: dict[str, tuple[int, int]] = {}  # each file as it was when last in step
        self._behind = False
        atexit.register(self._discard)

    def below(self, name: str) -> str:
        return f"{self.address}/{name}"

    def make(self) -> None:
        """Nothing has to be made, but a wrong bucket or key shows now."""
        self.names("")

    def pull(self, skip: tuple[str, ...] = ()) -> None:
        for name in self._list(""):
            if not name.startswith((".", *skip)) and not name.endswith("/"):
                path = self.path / name
                if ".." in Path(name).parts or not path.is_relative_to(self.path):
                    raise InputError(f"{self} holds a name that leads out of it: {name!r}")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(self.read(name) or b"")
                self._stored[name] = _stamp(path)

    def push(self) -> None:
        """Deepest first, so that a checkpoint never names a snapshot that isn't there yet."""
        self._behind = True
        for path in sorted(self.path.rglob("[!.]*"), key=lambda path: -len(path.parts)):
            name = path.relative_to(self.path).as_posix()
            if path.is_file() and not path.is_symlink() and self._stored.get(name) != _stamp(path):
                stamp = _stamp(path)
                with self._errors(f"; the files are kept in {self.path}"):
                    self._put(name, path.read_bytes())
                self._stored[name] = stamp
        self._behind = False

    def names(self, folder: str) -> list[str]:
        start = f"{folder}/" if folder else ""
        return sorted(name.removeprefix(start).rstrip("/") for name in self._list(start, "/"))

    def read(self, name: str) -> bytes | None:
        with self._errors(), contextlib.suppress(self._client.exceptions.NoSuchKey):
            return self._client.get_object(**self._key(name))["Body"].read()
        return None

    def create(self, name: str, data: bytes) -> bool:
        with self._errors():
            try:
                self._put(name, data, IfNoneMatch="*")
            except self._client.exceptions.ClientError as error:
                if error.response["Error"]["Code"] in _TAKEN:
                    return False
                raise
        return True

    def overwrite(self, name: str, data: bytes) -> None:
        with self._errors():
            self._put(name, data)

    def delete(self, name: str) -> None:
        with contextlib.suppress(InputError), self._errors():
            self._client.delete_object(**self._key(name))

    def _key(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket, "Key": self.prefix + name}

    def _put(self, name: str, data: bytes, **conditions: Any) -> None:
        self._client.put_object(**self._key(name), Body=data, **conditions)

    def _list(self, start: str, delimiter: str = "") -> list[str]:
        with self._errors():
            pages = self._client.get_paginator("list_objects_v2").paginate(
                Bucket=self.bucket, Prefix=self.prefix + start, Delimiter=delimiter
            )
            found = pages.search("[Contents[].Key, CommonPrefixes[].Prefix][]")
            return [key.removeprefix(self.prefix) for key in found if key]

    @contextlib.contextmanager
    def _errors(self, comfort: str = "") -> Iterator[None]:
        from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

        try:
            yield
        except NoCredentialsError:
            raise InputError(
                f"no keys for {self}: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or, to use "
                f"an instance's role, AWS_EC2_METADATA_DISABLED=false{comfort}"
            ) from None
        except (BotoCoreError, ClientError) as error:
            raise InputError(f"cannot use {self}: {error}{comfort}") from None

    def _discard(self) -> None:
        if not self._behind:
            shutil.rmtree(self.path, ignore_errors=True)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size
