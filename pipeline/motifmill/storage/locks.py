"""Keeps a second run out of a folder while one writes to it. A killed run's lock frees itself."""

import os
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import locket

from motifmill.errors import InputError, MotifmillError
from motifmill.notices import log
from motifmill.storage.folder import Folder

BEAT, SILENCE = 3.0, 15.0  # seconds


@contextmanager
def locked(out: Folder, work: Folder) -> Iterator[Callable[[], None]]:
    """Yields a check, to call before a change that only the holder may make."""
    busy = InputError(f"Another motifmill run is writing to {out}. Wait for it, or choose another --out.")
    out.require_safe_writes()
    with ExitStack() as stack:
        held = False
        if work.local:
            os.makedirs(work.path(), exist_ok=True)
            try:
                stack.enter_context(locket.lock_file(work.path("lock"), timeout=0))
                held = True
            except locket.LockError:
                raise busy from None
            except OSError:  # each file system that lacks `flock` has its own error. Any other comes again.
                pass
        yield (lambda: None) if held else stack.enter_context(_lease(work, busy))


@contextmanager
def _lease(work: Folder, busy: Exception) -> Iterator[Callable[[], None]]:
    """Object stores have no locks, and Lustre often has none. So the holder keeps rewriting a numbered object.

    When that has been silent for a while, the next number is created, which only one run can do. No clocks are
    compared. An empty object is a lease given back.
    """

    def newest() -> int:
        # While the first lease is being created, a listing can return the folder's own name.
        numbers = (name.removeprefix("lease/") for name in work.files("lease"))
        return max((int(number) for number in numbers if number.isdecimal()), default=0)

    last = newest()
    try:
        if last and (seen := work.read(f"lease/{last}")):
            log.info("Checking whether the run that last wrote to this folder is still alive.")
            deadline = time.monotonic() + SILENCE
            while time.monotonic() < deadline and seen:
                time.sleep(BEAT / 3)
                before, seen = seen, work.read(f"lease/{last}")
                if seen and seen != before:
                    raise busy
    except FileNotFoundError:  # others have come and gone meanwhile
        raise busy from None
    name, over = f"lease/{last + 1}", threading.Event()
    try:
        work.create(name, uuid.uuid4().bytes)
    except FileExistsError:
        raise busy from None
    if newest() != last + 1:  # the number was free because it was long past
        raise busy
    work.remove(f"lease/{last - 1}")

    def beat() -> None:
        while not over.wait(BEAT):
            with suppress(OSError):  # `check` notices if the lease was lost meanwhile
                work.write(name, uuid.uuid4().bytes)

    def check() -> None:
        if newest() != last + 1:
            raise MotifmillError("Another run took over the output folder while this one could not reach it.")

    heart = threading.Thread(target=beat, daemon=True)
    heart.start()
    try:
        yield check
    finally:
        over.set()
        heart.join(BEAT / 3)
        with suppress(OSError):
            work.write(name, b"")
