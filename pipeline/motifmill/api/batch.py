from typing import Any

import motifmill
from motifmill.api.command import command
from motifmill.api.result import Result
from motifmill.errors import MotifmillError
from motifmill.notices import counted
from motifmill.options.batch import Batch
from motifmill.scheduling.sweep import run_batch
from motifmill.storage.tables import Tables


class BatchError(MotifmillError):
    """Some jobs failed. The others are in `result`."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchError, (self.args[0], self.result)


@command(Batch)
def batch(file: Any, spec: Batch) -> Tables:
    result = run_batch(file, spec, lambda name: getattr(motifmill, name))
    if (failed := result.table("outcomes").filter(status="failed")).height:
        names = ", ".join(failed["job"].unique(maintain_order=True))
        message = f"{counted(failed.height, 'failure')}, in: {names}. The first: {failed['error'][0]}"
        raise BatchError(message, Result.of(result))
    return result
