"""A folder of results, in which only what the same command wrote is ever replaced.

Each run leaves a record of its files. It is put in place before they are, so that rival runs see
each other without a lock, and a run that is killed leaves no file unaccounted for.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hdlss.audience import by_audience, option
from hdlss.errors import InputError
from hdlss.io.output import PathLike, scratch_name

# A line of `sha256sum`, whose name cannot start at the root or climb out with "..".
_ENTRY = re.compile(r"^([0-9a-f]{64})  ([\w-]+(?:[./][\w-]+)*)$", re.MULTILINE)
_FILE_NAME = re.compile(r".+\.([ct]sv|txt|xlsx?|parquet|json|html?|pdf|png|svg|hdlss|gz|zip)", re.I)


class ResultFolder:
    """Where `command` will write the files `names`; make it before long work, as it may refuse.

    With `overwrite`, unchanged files of that command's earlier run are replaced or removed,
    unless they are among the `inputs` of this one.
    """

    def __init__(
        self,
        path: PathLike,
        command: str,
        names: Iterable[str],
        overwrite: bool = False,
        inputs: Iterable[PathLike | None] = (),
    ) -> None:
        self.path, self._root = Path(path), Path(os.path.realpath(path))
        self._command, self._overwrite = command, overwrite
        self._inputs = [Path(file).absolute() for file in inputs if file and Path(file).exists()]
        self._check_place()
        self._known_records = self._records()
        self.check(names)

    def check(self, names: Iterable[str]) -> None:
        """Refuse if writing these files would cost the user one."""
        if self._root.exists():
            self._check(list(names), self._earlier_files())

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield a scratch folder whose files move in if the block ends without an error.

        If they cannot, they are kept in a folder of their own, which the error names.
        """
        home = next(place for place in (self._root, *self._root.parents) if place.is_dir())
        scratch = scratch_name(home / "hdlss")
        scratch.mkdir()
        try:
            yield scratch
            record = _write_record(scratch, self._command)
        except BaseException:
            shutil.rmtree(scratch, ignore_errors=True)
            raise
        try:
            self._move_in(scratch, record)
        except (InputError, OSError) as obstacle:
            kept = scratch.rename(home / scratch.stem.strip(".").replace(".", "-"))
            raise InputError(f"{obstacle}. The results of this run are in {kept}") from None
        shutil.rmtree(scratch, ignore_errors=True)

    def _check_place(self) -> None:
        nearest = next(place for place in (self._root, *self._root.parents) if place.exists())
        if not nearest.is_dir():
            raise InputError(
                f"{nearest} is a file, not a folder; choose another {_folder_option()}"
            )
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"cannot write in {nearest}; choose another {_folder_option()}")
        if nearest != self._root and _FILE_NAME.fullmatch(self.path.name):
            hint = ". For one CSV file, redirect the output: > predictions.csv"
            raise InputError(
                f"{_folder_option()} names a folder, and {self.path} looks like a file"
                + hint * (self._command == "predict")
            )

    def _check(self, names: list[str], earlier: set[str]) -> None:
        for name in names:
            if self._is_input(self._root / name):
                raise InputError(
                    f"{self.path / name} is an input, and a result would replace it; "
                    f"choose another {_folder_option()}"
                )
        for name in names:
            if name not in earlier and (obstacle := self._in_the_way(name)):
                raise InputError(
                    f"{self.path / obstacle} is in the way: hdlss {self._command} has no record "
                    f"of writing it, or it has changed since. Move it, or choose another "
                    f"{_folder_option()}"
                )
        if earlier and not self._overwrite:
            raise InputError(
                f"{self.path} holds earlier results; choose another {_folder_option()}, or pass "
                f"{option('overwrite', True)} "
                "to replace them"
            )

    def _move_in(self, scratch: Path, record: Path) -> None:
        if not self._root.exists():
            self._root.parent.mkdir(parents=True, exist_ok=True)
            with suppress(OSError):  # a rival made the folder just now
                scratch.rename(self._root)
                return
        names, placed = [name for _, name in _entries(record)], self._root / record.name
        self._refuse_rivals(names, self._records())
        earlier = self._earlier_files()
        self._check(names, earlier)
        shutil.copyfile(record, placed)
        try:
            self._refuse_rivals(names, self._records() - {placed})
        except InputError:
            if placed not in self._known_records:
                placed.unlink(missing_ok=True)
            raise
        for name in names:
            (self._root / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).replace(self._root / name)
        for name in earlier.difference(names):
            (self._root / name).unlink(missing_ok=True)
            for parent in Path(name).parents[:-1]:
                with suppress(OSError):  # it holds something else
                    (self._root / parent).rmdir()
        for outdated in (self._known_records & self._records(self._command)) - {placed}:
            outdated.unlink(missing_ok=True)

    def _refuse_rivals(self, names: list[str], records: set[Path]) -> None:
        for record in records - self._known_records:
            if any(name in names for _, name in _entries(record)):
                raise InputError(f"another run wrote to {self.path} meanwhile")

    def _records(self, command: str = "*") -> set[Path]:
        found = self._root.glob(f".hdlss-{command}-*.sha256")
        return {record for record in found if record.is_file() and not record.is_symlink()}

    def _earlier_files(self) -> set[str]:
        """The files that this command wrote here, and that are still as it left them."""
        return {
            name
            for record in self._records(self._command)
            for digest, name in _entries(record)
            if os.path.realpath(file := self._root / name) == str(file)
            and file.is_file()
            and not self._is_input(file)
            and _digest(file) == digest
        }

    def _is_input(self, file: Path) -> bool:
        return file.exists() and any(each.exists() and file.samefile(each) for each in self._inputs)

    def _in_the_way(self, name: str) -> Path | None:
        """What has taken the name, or stands where a folder on the way to it should."""
        for parent in Path(name).parents[:-1]:
            place = self._root / parent
            if place.is_symlink() or place.is_file():
                return parent
        return Path(name) if os.path.lexists(self._root / name) else None


def _write_record(folder: Path, command: str) -> Path:
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    lines = (f"{_digest(file)}  {file.relative_to(folder).as_posix()}\n" for file in files)
    text = "".join(lines).encode()
    record = folder / f".hdlss-{command}-{hashlib.sha256(text).hexdigest()[:8]}.sha256"
    record.write_bytes(text)
    return record


def _entries(record: Path) -> list[tuple[str, str]]:
    return _ENTRY.findall(record.read_text(encoding="utf-8", errors="replace"))


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _folder_option() -> str:
    return by_audience(command="--out", python="`folder`")
