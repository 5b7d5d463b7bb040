"""Installing a private R, and finding the R to use."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from platformdirs.unix import Unix

from reportgen.errors import UnreachableError

R_PACKAGES = {
    "yardstick": "1.3",
    "pROC": "1.19",
    "PRROC": "1.4",
    "ggplot2": "4.0",
    "svglite": "2.2",
    "jsonlite": "2",
}
CONDA_PACKAGES = (
    "python=3.12",
    "rpy2=3.6",
    "r-base=4.5",
    "pango=1",
    *(f"r-{name.lower()}={version}" for name, version in R_PACKAGES.items()),
)


@dataclass(frozen=True)
class RInstallation:
    python: Path  # an interpreter that can import rpy2
    prefix: Path | None  # None for the user's own R, which rpy2 finds by R_HOME or PATH


def private_prefix() -> Path:
    # The Unix layout on macOS too: R's shell scripts break on the space in "Application Support".
    home = os.environ.get("REPORTGEN_HOME") or Unix("reportgen").user_data_dir
    return (Path(home).expanduser() / "private-r").resolve()


def find_private_r() -> RInstallation | None:
    prefix = private_prefix()
    receipt, expected = _receipt(prefix)
    python = prefix / "bin" / "python"
    try:
        return RInstallation(python, prefix) if receipt.read_bytes() == expected and python.exists() else None
    except OSError:
        return None


def find_r() -> RInstallation:
    """The private R, or else the user's own when rpy2 is installed beside reportgen."""
    _require_posix()
    if private := find_private_r():
        return private
    if find_spec("rpy2"):
        return RInstallation(Path(sys.executable), None)
    raise UnreachableError("R is not installed. Run `reportgen setup-r`.")


def install_r(progress: Callable[[str], object] | None = None) -> RInstallation:
    """Install R, its packages, rpy2 and Pango, unless that is done already. `progress` is told of each step."""
    _require_posix()
    if installed := find_private_r():
        return installed
    from filelock import FileLock

    tell = progress or (lambda step: None)
    prefix = private_prefix()
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{prefix}.lock")
        try:
            lock.acquire(blocking=False)
        except TimeoutError:
            tell("Waiting for another `reportgen setup-r` to finish")
            lock.acquire()
        try:
            if not find_private_r():
                _build(prefix, tell, show_bars=progress is not None)
        finally:
            lock.release()
    except OSError as error:
        raise UnreachableError(
            f"Cannot install R in {prefix}: {error.strerror or error}. "
            "Set REPORTGEN_HOME to a writable folder with 2 GB free, then run `reportgen setup-r` again."
        ) from error
    return RInstallation(prefix / "bin" / "python", prefix)


def _build(prefix: Path, tell: Callable[[str], object], show_bars: bool) -> None:
    import asyncio

    import rattler
    from rattler import exceptions

    channel = os.environ.get("REPORTGEN_CONDA_CHANNEL") or "conda-forge"
    receipt, expected = _receipt(prefix)

    async def download() -> None:
        tell(f"Choosing versions of R and its packages from {channel.rpartition('@')[2]}")
        records = await rattler.solve([channel], CONDA_PACKAGES, virtual_packages=rattler.VirtualPackage.detect())
        megabytes = sum(record.size or 0 for record in records) / 1e6
        tell(f"Installing {len(records)} packages (at most {megabytes:.0f} MB to download) in {prefix}")
        if prefix.exists():  # left by an interrupted run or another version; the downloads stay in rattler's cache
            receipt.unlink(missing_ok=True)
            shutil.rmtree(prefix)
        await rattler.install(records, prefix, show_progress=show_bars)

    try:
        asyncio.run(download())
    except exceptions.SolverError as error:
        raise UnreachableError(
            f"The channel has no matching R packages for this system: {error}\n"
            "Use your own R instead, with reportgen's [r] extra."
        ) from error
    except (
        exceptions.GatewayError,
        exceptions.FetchRepoDataError,
        exceptions.InstallerError,
        exceptions.InvalidChannelError,
        exceptions.IoError,
    ) as error:
        raise UnreachableError(
            f"Could not download and install R: {error}\n"
            "Check the network (HTTPS_PROXY for a proxy, REPORTGEN_CONDA_CHANNEL for a mirror) and that 2 GB are free, "
            "then run `reportgen setup-r` again."
        ) from error

    tell("Compiling rpy2's Python modules")
    # Conda ships some without bytecode, which a read-only installation would compile again for every report.
    packages = prefix.glob("lib/python3.*/site-packages")
    subprocess.run([prefix / "bin" / "python", "-I", "-m", "compileall", "-qq", *packages], check=False)
    receipt.write_bytes(expected)


def _receipt(prefix: Path) -> tuple[Path, bytes]:
    """The file written last, and its content. It names the prefix because a conda prefix breaks when moved."""
    return prefix / "reportgen-receipt.txt", os.fsencode("\n".join([str(prefix), *CONDA_PACKAGES]))


def _require_posix() -> None:
    if os.name != "posix":
        raise UnreachableError("reportgen runs R on Linux and macOS only. On Windows, use WSL or pass --no-r.")
