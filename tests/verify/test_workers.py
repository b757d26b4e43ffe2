import os
import signal
import subprocess
import sys
import time

import pytest

from derive.errors import InputError
from derive.verify import Stopped, run_all

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def test_values_come_in_the_order_of_the_jobs():
    assert list(run_all(abs, range(-50, 0), 60)) == list(range(50, 0, -1))
    assert list(run_all(abs, [], 60)) == []


def test_the_time_limit_stops_a_call_that_holds_the_interpreter_and_spares_the_rest():
    jobs = [range(3), range(10**15), range(4)]
    first, stuck, last = run_all(sum, jobs, 1)
    assert (first, last) == (3, 6)
    assert stuck == Stopped("stopped at the time limit of 1 s")


def test_a_crash_costs_only_its_own_job():
    (crashed,) = run_all(os._exit, [1], 60)
    assert "crashed" in crashed.reason
    assert list(run_all(abs, [-1], 60)) == [1]


def test_an_exception_is_reported_as_a_fault():
    broken, fine = run_all(int, ["x", "1"], 60)
    assert fine == 1
    assert "internal error" in broken.reason
    assert "ValueError" in str(broken.error)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_memory_is_bounded():
    (outcome,) = run_all(bytearray, [3 * 2**30], 60)
    assert "memory limit" in outcome.reason


def test_every_worker_hashes_as_every_other_run_does():
    command = [sys.executable, "-c", "print(hash('x'))"]
    expected = int(subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "0"}))
    assert set(run_all(hash, "xxxx", 60)) == {expected}


def test_a_run_inside_another_gets_its_own_values():
    nested = [(n, *run_all(abs, [10 * n], 60)) for n in run_all(abs, [-1, -2, -3], 60)]
    assert nested == [(1, 10), (2, 20), (3, 30)]


def test_an_abandoned_run_leaves_no_value_for_the_next():
    next(run_all(abs, range(100), 60))
    assert list(run_all(abs, [-7], 60)) == [7]


@pytest.mark.parametrize("limit", [0, -1, float("nan"), float("inf")])
def test_a_time_limit_must_be_a_positive_number(limit):
    with pytest.raises(InputError, match="time limit"):
        run_all(abs, [1], limit)


def test_a_script_without_a_guard_runs_once_and_loads_neither_check(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, derive\n"
        "result = derive.prove('(x + 1)**2 = x**2 + 1')\n"
        "heavy = {'derive.prover', 'z3', 'flint', 'hypothesis', 'sympy', 'numpy'}\n"
        "print(result.verdict, len(result.fixes) > 0, heavy & set(sys.modules))\n"
    )
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, cwd=tmp_path)
    assert (run.stdout, run.stderr) == ("refuted True set()\n", "")
    assert list(tmp_path.iterdir()) == [script]


@posix_only
def test_an_interrupt_leaves_no_worker():
    script = (
        "import multiprocessing\n"
        "from derive.verify import run_all\n"
        "for _ in run_all(sum, [range(1), range(10**15), range(10**15)], 60):\n"
        "    print(*(child.pid for child in multiprocessing.active_children()), flush=True)\n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        workers = list(map(int, parent.stdout.readline().split()))
        time.sleep(0.1)
        parent.send_signal(signal.SIGINT)
        parent.wait(30)
    assert workers
    for worker in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)
