"""The host's life: threads, interruptions, forks and endings."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import scene

import potts
from potts import _progress, _session

linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def solves(label, size=8):
    return (potts.solve(np.tile(1 - np.eye(3)[label], (size, size, 1)), 1, 1).labels == label).all()


def solve_for_hours():
    random = np.random.default_rng(0)
    weights = random.normal(size=(40, 39)), random.normal(size=(39, 40))
    potts.solve(np.zeros((40, 40, 2)), *weights, solver={"use": "auto", "effort": 10000})


def running(mark):
    """The processes that have some text in their environment."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            found += [process.name] * (mark.encode() in (process / "environ").read_bytes())
        except OSError:
            continue
    return found


def test_threads_get_their_own_answers(model):
    def work(i):
        image, mask = scene(i)
        return solves(i % 3, 4 + 2 * i) and np.array_equal(model.predict(image), mask)

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(work, range(40)))


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_ctrl_c_ends_one_call_and_frees_its_processor():
    potts.configure(threads=1)  # so that the next call could not start beside it
    host = _session.host()
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        solve_for_hours()
    assert solves(1) and _session.host() is host
    potts.configure(threads=2)


def test_a_killed_host_fails_its_call_and_is_replaced(model):
    threading.Timer(0.1, _session.host()._process.kill).start()
    with pytest.raises(potts.HostError, match="ended with status"):
        solve_for_hours()
    assert np.array_equal(model.predict(scene(0)[0]), scene(0)[1])


def test_settings():
    with pytest.raises(potts.HostError, match="512MB"):
        potts.configure(memory="plenty")
    potts.configure(memory="160MB")
    with pytest.raises(MemoryError, match=r'potts.configure\(memory="\d+MB"\)'):
        solves(0, 400)
    potts.configure(memory=3 << 30)


def test_progress_is_one_line_that_is_cleared(capsys):
    line = _progress.StatusLine()
    line.show("training the forest", 3, 4)
    line.show("labelling", 0, 0)
    line.close()
    first, second, blank = capsys.readouterr().err.strip("\r").split("\r")
    assert first.endswith("[###############-----] training the forest 3/4")
    assert len(second) == len(first) and blank == " " * len(first)


def test_a_long_call_reports_progress_and_the_callback_can_end_it():
    def stop(task, done, total):
        raise TimeoutError(f"{task} {done}/{total}")

    potts.configure(progress=stop)
    with pytest.raises(TimeoutError, match=r"\w \d+/\d+"):
        potts.train("synthetic:count=8")
    potts.configure(progress=False)
    assert solves(2)


FORKS = """
import multiprocessing, os, signal, sys, time, potts

def solve(label):
    return potts.solve([[[label, 1 - label]]]).labels.item()

assert solve(1) == 1
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(solve, [0, 1, 1, 0]) == [0, 1, 1, 0]
assert solve(0) == 0
idle = os.fork()
if idle == 0:  # it outlives its parent, and must not keep the parent's host alive
    sys.stdin.read()
    os._exit(0)
print(idle, flush=True)
"""


@linux
@pytest.mark.parametrize("ending", ["", "os.kill(os.getpid(), signal.SIGKILL)"])
def test_no_process_is_left_behind(ending, tmp_path):
    mark, pipes = f"POTTS_TEST={tmp_path}", {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", FORKS + ending], env={**os.environ, "POTTS_TEST": str(tmp_path)}, **pipes
    ) as python:
        idle = python.stdout.readline().strip()
        python.wait()
        deadline = time.monotonic() + 20
        while running(mark) != [idle] and time.monotonic() < deadline:
            time.sleep(0.05)
        assert running(mark) == [idle]
