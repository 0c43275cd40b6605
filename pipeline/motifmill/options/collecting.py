"""How an input is told apart into many networks."""

from dataclasses import dataclass

from motifmill.errors import InputError
from motifmill.options.base import Options, option


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Collecting(Options):
    """Many networks"""

    by: str | int | None = option(None, "The column that says which network a row belongs to.", "C")
    each: bool = option(False, "Take each file for a network of its own, named after the file.")
    smiles: str | int | None = option(None, "The column of SMILES, in a table with a molecule in each row.", "C")

    def check(self) -> None:
        if self.each and (self.by is not None or self.smiles is not None):
            raise InputError("--each names the networks by their files, so it goes with neither --by nor --smiles.")
