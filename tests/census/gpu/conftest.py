import importlib
import random
import sys
import threading
from types import SimpleNamespace

import numba
import numpy as np
import pytest

_BOUND_TO_CUDA = ("numba.cuda", "motifmill.census.gpu.")


def _forget():
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.startswith(_BOUND_TO_CUDA)}


@pytest.fixture(scope="module")
def simulator():
    """The modules, imported in numba's simulator. Other test files of this process do not see it."""
    before = _forget()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUMBA_ENABLE_CUDASIM", "1")
        numba.config.reload_config()
        importlib.import_module("numba.cuda")
        patch.setattr("numba.cuda.simulator.kernel.BlockManager.run", _run_in_turns)
        names = "kernel", "device", "launches", "terms"
        yield SimpleNamespace(**{name: importlib.import_module(f"motifmill.census.gpu.{name}") for name in names})
    numba.config.reload_config()
    _forget()
    sys.modules.update(before)
    vars(numba).pop("cuda")
    if "numba.cuda" in before:
        numba.cuda = before["numba.cuda"]


def _run_in_turns(block, place, *arguments):
    """A harsher and quicker scheduler than the simulator's own.

    Lanes run one at a time from barrier to barrier, in random order, so a missing barrier gives a wrong count.
    They must all stop at the same barrier, as the hardware demands.
    """
    from numba.cuda.simulator.kernel import BlockThread

    back, order = threading.Semaphore(0), random.Random(place[0])

    class Lane(BlockThread):
        def syncthreads(self):
            frame, self.where = sys._getframe(), []
            while frame := frame.f_back:
                self.where.append((frame.f_code, frame.f_lineno))
            back.release()
            self.go.acquire()

        def run(self):
            self.go.acquire()
            super().run()
            self.where = None
            back.release()

    lanes = [Lane(lambda: block._f(*arguments), block, place, at, False) for at in np.ndindex(*block._block_dim)]
    for lane in lanes:
        lane.go, lane.where = threading.Semaphore(0), []
        lane.start()
    while lanes[0].where is not None:
        for lane in order.sample(lanes, len(lanes)):
            lane.go.release()
            back.acquire()
            if lane.exception:
                raise lane.exception[0].with_traceback(lane.exception[1])
        assert all(lane.where == lanes[0].where for lane in lanes), "the lanes diverged at a barrier"
