import gc
import logging
import os

import pytest
from hypothesis import HealthCheck, settings

import jatok
from jatok.system.messages import notify_once
from tests import support

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# The tests start hundreds of processes. None should compile jatok's source again, or start NumPy's idle threads.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(50_000)  # each full collection walks through all of transformers and datasets


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="compare with the reference on every line, not a sample")
    parser.addoption("--no-skips", action="store_true", help="fail any test that would be skipped")


def _fail_if_skipped(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _fail_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped((yield), collector.config)


@pytest.fixture(scope="session", autouse=True)
def _own_table_cache(tmp_path_factory):
    run = tmp_path_factory.getbasetemp()
    shared = run.parent if "PYTEST_XDIST_WORKER" in os.environ else run  # so that tables are derived only once
    os.environ.setdefault("JATOK_CACHE_DIR", str(shared / "tables"))


@pytest.fixture(scope="session")
def tokenizer():
    """Shared, so tests must not change it."""
    return jatok.Tokenizer.default()


@pytest.fixture(scope="session")
def texts():
    """A few hundred lines of every genre."""
    return [line for name in support.PLAIN_CORPORA for line in support.sample(support.corpus(name), 80)]


@pytest.fixture
def notices(caplog):
    """A function that gives what jatok has logged in this test."""
    notify_once.cache_clear()
    caplog.set_level(logging.WARNING, "jatok")
    return lambda: [record.message for record in caplog.records if record.name == "jatok"]


@pytest.fixture
def toy_model(tmp_path):
    """A folder whose ids can be worked out by hand: see support.TOY_ENTRIES."""
    return support.write_model(tmp_path / "toy", support.TOY_ENTRIES)
