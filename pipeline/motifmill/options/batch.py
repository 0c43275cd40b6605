"""Scheduled reprocessing."""

from dataclasses import dataclass
from typing import ClassVar

from motifmill.options.base import option
from motifmill.options.running import Running


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Batch(Running):
    """Run the jobs of a file on every input that is new or has changed.

    Keeps a folder for each result, and adds its counts and z to the table `history`. A job that fails does not stop
    the others; the exit status is then 1. --out, --workers and --scheduler replace the file's own.

    Example: motifmill batch nightly.toml
    """

    argument: ClassVar[str] = "FILE.toml"

    job: tuple[str, ...] = option((), "Run only this job. May be repeated.", "NAME")
    dry_run: bool = option(False, "Check the jobs and list what is due, but compute and write nothing.")
