"""The command line. Commands import their stages only when run, so that `--help` and completion are instant."""

import gc
import os
import signal
import sys

import click

from reportgen.cli.evaluating import check, measures, metrics, report
from reportgen.cli.examples import examples
from reportgen.cli.publishing import publish
from reportgen.cli.setting_up import doctor, setup_r
from reportgen.cli.terminal import note
from reportgen.errors import InputError, ReportgenError

INTERRUPTED = 130


@click.group(
    commands=[report, metrics, check, examples, publish, measures, setup_r, doctor],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="reportgen")
def reportgen() -> None:
    """Turn a predictions file into an evaluation report in which R checks every number.

    \b
    Examples:
      reportgen setup-r
      reportgen report predictions.csv -o report.pdf -o report.html
      reportgen check predictions.csv --truth outcome --score risk

    \b
    Exit status:
      0  done
      1  a difference from R, a failed --require, or a page that someone else changed
      2  bad input or usage
      3  R or the wiki could not be reached

    \b
    Shell completion (or zsh_source, fish_source):
      eval "$(_REPORTGEN_COMPLETE=bash_source reportgen)"
    """


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwind, so that R and drafts go too
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin, and take the cores from R
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    gc.set_threshold(200_000)  # a short run makes many objects and few cycles
    try:
        status = reportgen.main(prog_name="reportgen", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except click.Abort:
        status = INTERRUPTED
    except ReportgenError as error:
        note(f"Error: {error}")
        status = error.status
    except MemoryError:
        note("Error: The machine ran out of memory. Ask for fewer --replicates, --measures or groups.")
        status = InputError.status
    gc.freeze()  # spares the interpreter a last pass over all of them
    sys.exit(status)
