"""Writing output: whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from reportgen.errors import InputError


def refuse_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    existing = [path for path in inputs if path.exists()]
    for output in outputs:
        if output.is_dir():
            raise InputError(f"{output} is a folder. Name a file to write.")
        if output.exists() and any(output.samefile(path) for path in existing):
            raise InputError(f"{output} is an input of this run and would be overwritten. Choose another name.")


def write_whole(contents: Mapping[Path, bytes]) -> None:
    """Stage every file before the first takes its place, so that a full disk leaves the old ones as they were."""
    staged: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            target = path.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = target.with_name(f".reportgen-{os.urandom(6).hex()}.part")
            staged[draft] = target
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)  # a private report stays private
                file.write(content)
        for draft, path in staged.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    finally:
        for draft in staged:
            draft.unlink(missing_ok=True)
