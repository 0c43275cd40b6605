"""Compiling ahead of time."""

from dataclasses import dataclass
from typing import ClassVar

from motifmill.options.base import Options


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Compile(Options):
    """Compile every kernel now, so that no later job has to.

    For an image or a shared install, run it as the user who installed motifmill. Kernels are kept for one kind of CPU.

    Example: motifmill compile
    """

    argument: ClassVar[str] = ""
