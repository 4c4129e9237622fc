"""The cache of machine code, and the thread pool."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from threadpoolctl import threadpool_info

from engine.core import threads

SCRIPT = """
import numpy as np
from engine.solvers.loops import dot
print(dot(np.arange(4.0), np.arange(4.0)), "loaded" if dot.stats.cache_hits else "compiled")
"""


def run(cache):
    environment, root = {**os.environ, "NUMBA_CACHE_DIR": str(cache)}, Path(__file__).parents[2]
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=environment, cwd=root, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_a_damaged_cache_is_replaced(tmp_path):
    assert run(tmp_path) == ["14.0", "compiled"]
    [index], [code] = tmp_path.rglob("*.nbi"), tmp_path.rglob("*.nbc")
    index.write_bytes(index.read_bytes()[:40])
    assert run(tmp_path) == ["14.0", "compiled"]
    stored = code.read_bytes()
    code.write_bytes(stored[:500] + bytes(200) + stored[700:])
    assert run(tmp_path) == ["14.0", "compiled"]
    assert run(tmp_path) == ["14.0", "loaded"]


def test_the_pool_keeps_order_passes_errors_on_and_leaves_nothing_behind(monkeypatch):
    monkeypatch.setattr(threads, "CORES", 3)
    before, together = (threading.active_count(), threadpool_info()), threading.Barrier(3, timeout=20)

    def square(number):
        together.wait()
        return sum(threads.spread(lambda _: number, range(number)))

    with threads.single_blas():
        for _ in range(2):
            assert threads.spread(square, range(6)) == [0, 1, 4, 9, 16, 25]
        with pytest.raises(ZeroDivisionError):
            threads.spread(lambda number: 1 / number, range(-3, 3))
    assert (threading.active_count(), threadpool_info()) == before
