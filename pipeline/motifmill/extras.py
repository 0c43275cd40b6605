"""The libraries that only some commands need."""

import importlib.util

from motifmill.errors import InputError

_EXTRAS = {"torch": "learn", "torch_geometric": "learn", "gensim": "learn", "rdkit": "chem"}


def require(what: str, *libraries: str) -> None:
    """Refuses `what` if a library is missing, without the seconds that importing it would take."""
    for library in libraries:
        if importlib.util.find_spec(library) is None:
            raise InputError(f"{what} needs {library}. Install it with: pip install 'motifmill[{_EXTRAS[library]}]'")
