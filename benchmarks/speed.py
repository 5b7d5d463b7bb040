"""reportgen beside its peers, in one run. Usage: python benchmarks/speed.py PEERS_PYTHON [PART_OF_A_JOB_NAME]

Each run draws new data. A ratio is the peer's time over ours. The run fails if any values disagree.
"""

import compileall
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import contenders
import data
import pyarrow as pa
from pyarrow import csv

import reportgen

SEED = random.randrange(10**6)
ENVIRONMENT = os.environ | {"DO_NOT_TRACK": "1", "EVIDENTLY_DISABLE_TELEMETRY": "1"}


def run(*command):
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return time.perf_counter() - start, done.stdout


def disagreements(ours, theirs):
    """Two bootstraps differ by their draws, so their bounds may lie a fifth of the width apart."""
    slack = (ours["high"] - ours["low"]) / 5 if "low" in ours else 0
    return [name for name, it in theirs.items() if not math.isclose(ours[name], it, rel_tol=1e-7, abs_tol=slack)]


def show(job, variant, ours, peer, theirs, differing):
    verdict = f"DIFFER: {', '.join(differing)}" if differing else "agree"
    print(f"| {job} | {variant} | {ours:.3f} | {peer} | {theirs:.3f} | {theirs / ours:.1f}× | {verdict} |", flush=True)
    return bool(differing)


def library_jobs(peers_python, wanted):
    for job, (*_, peers) in contenders.JOBS.items():
        for variant in data.VARIANTS if wanted in job else ():
            if (job.split()[0], variant) in (("regression", "rare"), ("10-class", "tied")):
                continue
            pythons = {"reportgen": sys.executable} | dict.fromkeys(peers, peers_python)
            found = {
                name: json.loads(run(it, contenders.__file__, name, job, variant, SEED)[1])
                for name, it in pythons.items()
            }
            seconds, values = found.pop("reportgen")
            for peer, outcome in found.items():
                if outcome:
                    yield show(job, variant, seconds, peer, outcome[0], disagreements(values, outcome[1]))


def whole_processes(peers_python, wanted, folder):
    source, page, result = folder / "predictions.csv", folder / "report.html", folder / "result.json"
    for name, rows, repeats in (("1k", 10**3, 3), ("1M", 10**6, 2)):
        for variant in ("balanced", "rare") if wanted in f"HTML report, {name} rows" else ():
            csv.write_csv(pa.table(data.binary(rows, variant, SEED)), source)
            theirs, auc = min(run(peers_python, contenders.__file__, "evidently", source, page) for _ in range(repeats))
            for label, flags in (("without R", ["--no-r"]), ("with R", [])):
                command = [sys.executable, "-m", "reportgen", "report", source, "-o", page, *flags]
                ours, _ = min(run(*command) for _ in range(repeats))
                run(*command, "-o", result)
                saved = reportgen.load(result)
                differing = disagreements({"roc_auc": saved["roc_auc"]}, {"roc_auc": float(auc)})
                differing += ["R"] if not flags and saved.result.parity.status != "agrees" else []
                yield show(f"HTML report {label}, {name} rows", variant, ours, "Evidently", theirs, differing)


def main(peers_python, wanted=""):
    for folder in (
        Path(reportgen.__file__).parent,
        Path(pa.__file__).parent.parent,
    ):  # pip compiles the peers' bytecode
        compileall.compile_dir(folder, quiet=2)
    print(f"Seed {SEED}.\n\n| job | data | reportgen (s) | peer | its time (s) | ratio | values |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        return any([*library_jobs(peers_python, wanted), *whole_processes(peers_python, wanted, Path(folder))])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
