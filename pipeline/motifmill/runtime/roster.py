"""The workers of a job. One that is unfit for it is named once and left out, and the others go on."""

import collections
from collections.abc import Callable
from typing import Any

from motifmill.errors import InputError, MotifmillError
from motifmill.memory import PROCESS_BYTES, memory_limit
from motifmill.notices import log

Need = Callable[[int], int]  # a job's own bytes on a worker, for its number of threads
_USABLE = 0.75  # of a worker's limit: Dask pauses it at 80%, and kills it at 95%


class Roster:
    def __init__(self, in_process: bool, most: int | None) -> None:
        """`most` is the memory that the job may use on a machine."""
        self._in_process, self._most = in_process, most
        self.resource: str | None = None  # of Dask's, of which each task takes one unit
        self.present: dict[str, dict[str, Any]] = {}  # as the scheduler describes them
        self.fit: dict[str, dict[str, Any]] = {}
        self.left_out: dict[str, MotifmillError] = {}
        self._needs: list[Need] = []

    @property
    def threads(self) -> int:
        return max(1, sum(map(self._slots, self.fit.values())))

    @property
    def sizes(self) -> frozenset[tuple[int, int]] | None:
        """The threads and memory limits that are known to suffice, or None if any will."""
        sizes = ((worker["nthreads"], worker["memory_limit"] or 0) for worker in self.fit.values())
        return frozenset(sizes) if self._needs else None

    def update(self, present: dict[str, dict[str, Any]]) -> None:
        """Those that have joined are held to all that the job has asked of the others."""
        joined, self.present = present.keys() - self.present.keys(), present
        self._list()
        small = (self._too_small(need) for need in self._needs if joined)
        self.leave_out({address: cause for each in small for address, cause in each.items() if address in joined})

    def leave_out(self, causes: dict[str, MotifmillError]) -> None:
        """Ends the job if the cluster has workers, and none is fit."""
        new = {address: cause for address, cause in causes.items() if address not in self.left_out}
        self.left_out |= new
        self._list()
        if not self.fit and (unfit := [cause for address, cause in self.left_out.items() if address in self.present]):
            raise type(unfit[-1])("No worker is fit for this job. " * (not self._in_process) + str(unfit[-1]))
        for cause in new.values():
            log.warning(f"{cause} The job goes on without that worker.")

    def shortage(self, need: Need) -> str | None:
        """Why most threads could not meet a need. If they could, it is required: a few small workers slow nothing."""
        small = self._too_small(need)
        if 2 * sum(self._slots(self.fit[address]) for address in small) > self.threads:
            return str(next(iter(small.values())))
        self.require(need)
        return None

    def require(self, need: Need) -> None:
        if (small := self._too_small(need)) and len(small) == len(self.fit):
            raise next(iter(small.values()))
        self._needs.append(need)
        self.leave_out(small)

    def _slots(self, worker: dict[str, Any]) -> int:
        return int(worker["resources"].get(self.resource, 0)) if self.resource else worker["nthreads"]

    def _list(self) -> None:
        able = ((address, worker) for address, worker in self.present.items() if self._slots(worker))
        self.fit = {address: worker for address, worker in able if address not in self.left_out}

    def _too_small(self, need: Need) -> dict[str, MotifmillError]:
        hosts, causes = collections.Counter(worker["host"] for worker in self.fit.values()), dict[str, MotifmillError]()
        for address, worker in self.fit.items():
            limits = [_USABLE * (worker["memory_limit"] or 0), (self._most or 0) / hosts[worker["host"]]]
            limit = memory_limit() if self._in_process else min(filter(None, limits), default=0)
            if 0 < limit < (needed := PROCESS_BYTES + need(self._slots(worker))):
                who = "this machine" if self._in_process else f"the worker at {address}"
                least = PROCESS_BYTES + need(1)
                fewer = f"fewer threads (one would need {least / 1e9:.2f} GB), or " * (least <= limit)
                more = "a larger --memory" if self._most and limit != limits[0] else "workers with more memory"
                causes[address] = InputError(
                    f"This job needs about {needed / 1e9:.2f} GB of memory on {who}, "
                    f"which may use {limit / 1e9:.2f} GB. Use {fewer}{more}."
                )
        return causes
