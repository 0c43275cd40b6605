"""The one guard against work that this process has no memory for."""

from motifmill.errors import InputError

_ALWAYS_THERE = 1 << 28  # bytes that are not worth importing Dask to ask about


def memory_limit() -> int:
    """The machine's memory, or less if a container, a batch system or `ulimit` says so."""
    from distributed.system import MEMORY_LIMIT

    return MEMORY_LIMIT


def free_memory() -> int:
    import psutil

    return max(0, min(psutil.virtual_memory().available, memory_limit() - psutil.Process().memory_info().rss))


def fits(need: float) -> bool:
    return need < _ALWAYS_THERE or need <= free_memory()


def require_memory(need: float, what: str, mend: str) -> None:
    if not fits(need):
        raise InputError(
            f"{what} would need about {need / 1e9:,.1f} GB of memory, "
            f"and {free_memory() / 1e9:,.1f} GB are free. {mend}"
        )
