"""Notices a fork that may have left polars without its threads. runtime/forks.py says what is done then."""

import os
import sys

after_polars = False


def _note() -> None:
    global after_polars
    after_polars = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note)
