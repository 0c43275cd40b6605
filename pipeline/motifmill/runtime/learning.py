"""The settings of a job's model."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from threadpoolctl import threadpool_limits

from motifmill.learning.models import Settings
from motifmill.runtime.job import Job, cores
from motifmill.runtime.progress import Progress


@contextmanager
def learning(job: Job) -> Iterator[Settings]:
    """Models are fitted in the calling process, on the cores that the job may use there."""
    spec: Any = job.spec
    threads = spec.workers or cores()
    with threadpool_limits(spec.workers):
        yield Settings(spec.seed, threads, spec.epochs, spec.device, Progress)
