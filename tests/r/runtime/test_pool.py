import math
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from reportgen.r.runtime.installation import private_prefix
from reportgen.r.runtime.pool import RFailure, RPool


@pytest.fixture(scope="module")
def pool(probe_pool):
    with probe_pool() as pool:
        yield pool


def run(pool, code, **options):
    return pool.submit("run", {"code": code}, **options)


def awkward_doubles():
    random = np.random.default_rng(0).integers(0, 2**64, 2000, dtype=np.uint64).view(np.float64)
    edges = [0.1, np.nextafter(0.1, 1), 5e-324, 1.7976931348623157e308, 1e22, 2.0**53 + 2, math.inf, -math.inf]
    return np.concatenate([random[~np.isnan(random)], edges])


def test_columns_and_settings_arrive_exactly(pool):
    doubles = awkward_doubles()
    columns = {"backwards": doubles[::-1], "señal": np.array([0, -5, 2**31 - 1], "int32"), "empty": np.array([])}
    pool.open_job({"doubles": doubles.tolist(), "count": np.int64(3)}, columns)
    job = pool.submit("echo_job", {}).result()
    assert job["columns"] == {name: column.tolist() for name, column in columns.items()}
    assert job["types"] == {"backwards": ["double"], "señal": ["integer"], "empty": ["double"]}
    assert job["settings"] == {"doubles": [[value] for value in doubles], "count": [3]}


@pytest.mark.parametrize("text", ['"); quit(); ("', "año 😀\n\\", "NaN", '\\" Infinity', "NA", ""])
def test_text_stays_text(pool, text):
    assert pool.submit("echo", {"text": text}).result() == {"text": [text]}


def test_answers_become_plain_python(pool):
    code = "list(a = list(1:2, NULL), b = c('é', NA), c = c(TRUE, FALSE, NA), d = matrix(1:4 / 2, 2), e = numeric())"
    assert run(pool, code).result() == {
        "a": [[1.0, 2.0], None],
        "b": ["é", None],
        "c": [True, False, None],
        "d": [0.5, 1.0, 1.5, 2.0],
        "e": [],
    }
    assert np.isnan(run(pool, "list(NA_integer_, NA_real_, NaN)").result()).all()


def test_other_column_types_are_refused(pool):
    with pytest.raises(TypeError, match="float64 or int32"):
        pool.open_job({}, {"x": np.arange(3, dtype="int64")})


def test_a_task_keeps_the_job_that_was_open_when_it_was_submitted(probe_pool):
    with probe_pool() as pool:
        futures = [pool.submit("echo_job", {})]
        column = np.zeros(1)
        for value in (1.0, 2.0):
            column[0] = value
            pool.open_job({}, {"x": column})
            futures += [pool.submit("echo_job", {}), pool.submit("echo_job", {})]
        none, *jobs = (future.result() for future in futures)
        assert none is None
        assert [(*job["columns"]["x"], *job["opened"]) for job in jobs] == [(1, 1), (1, 1), (2, 2), (2, 2)]
        assert run(pool, "length(Sys.glob('columns-*'))").result() == [1]


def test_a_job_that_fails_to_open_is_not_replaced_by_the_previous_one(pool):
    pool.open_job({}, {})
    pool.submit("echo_job", {}).result()
    pool.open_job({"refuse": True}, {})
    assert all("refused" in str(pool.submit("echo_job", {}).exception()) for _ in range(2))
    pool.open_job({}, {})


def test_lanes_keep_their_order_and_worker_while_others_run_beside_them(probe_pool):
    with probe_pool(timeout=60) as pool:
        waiting = run(pool, "while (!file.exists('go')) Sys.sleep(0.01); seen <- 0", lane="a")
        queued = [run(pool, f"seen <- c(seen, {number})", lane="a") for number in (1, 2, 3)]
        pool.grow(2)
        run(pool, "file.create('go')", lane="b").result()
        assert waiting.result() == [0]
        assert queued[-1].result() == [0, 1, 2, 3]
        assert run(pool, "exists('seen')", lane="b").result() == [False]


def test_a_cancelled_task_does_not_run(pool):
    run(pool, "while (!file.exists('release')) Sys.sleep(0.01)")
    assert run(pool, "cancelled_ran <- TRUE").cancel()
    folder = pool._folder
    (folder / "release").touch()
    assert run(pool, "exists('cancelled_ran')").result() == [False]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("stop('sin señal: 1/2 of a/b')", "sin señal: 1/2 of a/b"),
        ("stop('cannot read ', file.path(R.home(), 'x.R'), ' or /srv/data/y.csv')", "cannot read x.R or y.csv"),
        ("stop(strrep('long ', 1000))", "long …"),
        ("f <- function() f(); f()", "R reported an error"),
        ("mean", "R type CLOSXP"),
    ],
)
def test_an_error_fails_one_task_with_a_printable_message(pool, code, expected):
    failure = run(pool, code).exception()
    assert failure.kind == "error"
    assert expected in str(failure)
    assert len(str(failure)) < 500
    assert run(pool, "1").result() == [1]


def test_only_sourced_functions_can_be_called(pool):
    assert "'quit'" in str(pool.submit("quit", {}).exception())


def test_a_source_file_that_does_not_parse_fails_every_task(tmp_path):
    (tmp_path / "broken.R").write_text("f <- function( {")
    with RPool(sources=[tmp_path / "broken.R"]) as pool:
        message = str(pool.versions().exception())
    assert "broken.R:1" in message
    assert str(tmp_path) not in message


def test_what_r_prints_goes_nowhere(probe_pool, capfd):
    with probe_pool() as pool:
        assert run(pool, "print(1); message('a'); warning('b'); system('echo c; echo d >&2'); 7").result() == [7]
    assert capfd.readouterr() == ("", "")


def test_versions_load_nothing_but_preload_does(probe_pool):
    with probe_pool(preload=["absent", "PRROC"]) as pool:
        versions = pool.versions().result()
        loaded = run(pool, "loadedNamespaces()").result()
    assert {"R", "rpy2", "yardstick", "pROC", "PRROC", "ggplot2", "svglite"} <= versions.keys()
    assert all(version[0].isdigit() for version in versions.values())
    assert versions.keys() & loaded == {"PRROC", "jsonlite"}


def test_r_has_its_default_packages_and_so_has_any_r_that_it_starts(probe_pool):
    with probe_pool() as pool:
        attached = run(pool, ".packages()").result()
        assert run(pool, "Sys.getenv('R_DEFAULT_PACKAGES')").result() == [""]
    assert set(attached) == {"base", "methods", "datasets", "utils", "grDevices", "graphics", "stats"}


def test_a_package_is_loaded_only_in_the_worker_of_its_lane(probe_pool):
    with probe_pool(workers=2) as pool:
        pool.load("PRROC", lane="a")
        answers = [pool.submit("run", {"code": "isNamespaceLoaded('PRROC')"}, lane=lane) for lane in "ab"]
        assert [it.result() for it in answers] == [[True], [False]]


def test_the_users_settings_do_not_reach_the_private_r(probe_pool, monkeypatch, tmp_path):
    (tmp_path / "rpy2.py").write_text("raise SystemExit")
    (tmp_path / "profile.R").write_text("quit()")
    for name in ("PYTHONPATH", "PYTHONHOME", "R_HOME", "R_LIBS", "R_LIBS_USER", "R_LIBS_SITE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("R_PROFILE_USER", str(tmp_path / "profile.R"))
    (tmp_path / ".Rprofile").write_text("quit()\n")
    (tmp_path / ".Renviron").write_text(f"R_LIBS={tmp_path}\n")
    monkeypatch.setenv("REPORTGEN_HOME", str(private_prefix().parent))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("LANGUAGE", "es")
    with probe_pool() as pool:
        libraries, utf8 = run(pool, "list(.libPaths(), l10n_info()$`UTF-8`)").result()
        assert "not found" in str(run(pool, "absent").exception())
    assert [Path(library).parts[-4:] for library in libraries] == [("private-r", "lib", "R", "library")]
    assert utf8 == [True]


def test_a_pool_outlives_the_thread_that_made_it_and_leaves_this_process_alone(probe_pool):
    def state():
        return dict(os.environ), Path.cwd(), [signal.getsignal(number) for number in signal.valid_signals()]

    before = state()
    with ThreadPoolExecutor(1) as thread:
        pool = thread.submit(probe_pool).result()
    with pool, ThreadPoolExecutor(4) as threads:
        answers = threads.map(lambda number: pool.submit("echo", {"n": number}).result()["n"][0], range(20))
        assert list(answers) == list(range(20))
    assert state() == before


def test_missing_r_surfaces_on_the_futures(no_r):
    with RPool(2) as pool:
        pool.open_job({}, {"x": np.zeros(2)})
        pool.grow(3)
        for future in (pool.versions(), pool.submit("anything", {})):
            with pytest.raises(RFailure, match="reportgen setup-r") as raised:
                future.result()
            assert raised.value.kind == "missing"
