"""Outputs replace nothing unless told to, and appear whole or not at all."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from embconf.cli.changes import Watched
from embconf.cli.tables import Tables
from embconf.runtime import atomic_path


def is_zarr(path: Path) -> bool:
    return (path / "zarr.json").is_file() or (path / ".zgroup").is_file()


def is_in_place(input: Path | Tables, output: Path | None) -> bool:
    return output is not None and isinstance(input, Path) and output.resolve() == input.resolve()


def check_apart(outputs: Sequence[Path], inputs: Sequence[Path | Tables]) -> None:
    """Refuse outputs that would replace, or lie within, each other or an input."""
    files = [path for one in inputs for path in (one.files if isinstance(one, Tables) else [one])]
    for number, output in enumerate(outputs):
        for other in [*files, *outputs[:number]]:
            one, two = output.resolve(), other.resolve()
            if one.is_relative_to(two) or two.is_relative_to(one):
                raise ValueError(f"Writing {output} would damage {other}. Choose another path.")


def check_free(path: Path, *, force: bool) -> None:
    if path.is_dir() and not (path.suffix == ".zarr" and is_zarr(path)):
        raise IsADirectoryError(f"{path} is a folder, and is never replaced. Choose another path.")
    if path.exists() and not (path.is_dir() or path.is_file()):
        raise ValueError(f"{path} is a device or a pipe. Pass the path of a file.")
    if path.exists() and not force:
        raise FileExistsError(f"{path} exists. Pass --force to replace it.")


@contextmanager
def staged(paths: Sequence[Path], *, force: bool) -> Iterator[dict[Path, Path]]:
    """Yield a scratch path for each output. None is moved into place until all are written.

    Entered before the work, this also reports an unusable path before any time is spent.
    """
    watched = Watched(paths)
    # The locks are released last, once the outputs have been moved.
    with ExitStack() as locks, ExitStack() as stack:
        for path in paths:
            check_free(path, force=force)
        yield {path: stack.enter_context(_replacing(path.resolve())) for path in paths}
        for path in sorted(path.resolve() for path in paths):
            locks.enter_context(_locked(path))
        watched.check()


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Keep another run from replacing `path` between this one's last check and its move."""
    lock = path.with_name(f".embconf-{path.name}.lock")
    try:
        lock.mkdir()
    except FileExistsError:
        raise FileExistsError(
            f"Another run is writing {path}, so this one wrote nothing. If none is, remove {lock}."
        ) from None
    try:
        yield
    finally:
        lock.rmdir()


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    with ExitStack() as afterwards, atomic_path(path) as scratch:
        yield scratch
        if path.exists() and path.is_dir() == scratch.is_dir():
            shutil.copymode(path, scratch)
        if path.exists() and scratch.is_dir():
            afterwards.enter_context(_set_aside(path))


@contextmanager
def _set_aside(path: Path) -> Iterator[None]:
    """A rename cannot replace a folder, so the old one waits beside it until the new is there."""
    aside = Path(tempfile.mkdtemp(dir=path.parent, prefix=f"{path.name}.old-"))
    try:
        path.rename(aside / path.name)
        yield
    finally:
        if not path.exists():
            (aside / path.name).rename(path)
        shutil.rmtree(aside)
