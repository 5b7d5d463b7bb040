"""Time and peak memory as the rows grow. Usage: python benchmarks/scale.py [PART_OF_A_JOB_NAME]

Memory is that of the largest process, Python or an R worker. The files need about 3 GB of temporary space.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MILLION = 10**6
# The data, the first of three sizes a factor of 10 apart, and the command.
JOBS = {
    "metrics, binary": ("binary", MILLION, "metrics {data}"),
    "metrics, regression": ("values", MILLION, "metrics {data}"),
    "metrics, 10 classes": ("classes", MILLION // 10, "metrics {data}"),
    "metrics, 10 levels": ("classes", MILLION // 10, "metrics {data} --task ordinal"),
    "check, binary": ("binary", MILLION // 10, "check {data}"),
    "PDF with R, binary": ("binary", MILLION // 10, "report {data} -o report.pdf -o {rows}.json"),
    "PDF with R, regression": ("values", MILLION // 10, "report {data} -o report.pdf"),
    "PDF with R, 10 classes": ("classes", MILLION // 10, "report {data} -o report.pdf"),
    "publish to git, binary": ("binary", MILLION // 10, "publish {rows}.json --to git --url wiki.git --title R{rows}"),
}


def write(kind, rows, path):
    import data
    import pyarrow as pa
    from pyarrow import parquet

    parts = (pa.table(getattr(data, kind)(min(rows, MILLION), "balanced", seed)) for seed in range(0, rows, MILLION))
    first = next(parts)
    with parquet.ParquetWriter(path, first.schema) as file:
        file.write_table(first)
        for part in parts:
            file.write_table(part)


def measured(arguments):
    start = time.perf_counter()
    command = [sys.executable, "-m", "reportgen", *arguments.split()]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    notes = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed:\n{notes}")
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss * 1024 / 1e9:.2f} GB"


def main(wanted=""):
    script = Path(__file__).resolve()
    print("| job | rows at 1× | 1× | 10× | 100× |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        subprocess.run(["git", "init", "--quiet", "--bare", "wiki.git"], check=True)
        for job, (kind, fewest, arguments) in JOBS.items():
            cells = []
            for rows in (fewest, 10 * fewest, 100 * fewest) if wanted in job else ():
                if not (path := Path(f"{kind}-{rows}.parquet")).exists():
                    # In another process, since a child's peak memory starts from its parent's.
                    subprocess.run([sys.executable, script, "--write", kind, str(rows), path], check=True)
                if "{rows}.json --to" in arguments and not Path(f"{rows}.json").exists():
                    measured(f"report {path} -o {rows}.json")
                cells.append(measured(arguments.format(data=path, rows=rows)))
            if cells:
                print(f"| {job} | {fewest:,} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--write"]:
        write(sys.argv[2], int(sys.argv[3]), sys.argv[4])
    else:
        main(*sys.argv[1:])
