"""The commands that show finished results."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from motifmill.errors import InputError
from motifmill.options.base import Options, option


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Report(Options):
    """Write report.html again, from the tables of a finished run, comparison or classifier.

    Example: motifmill report results/
    """

    argument: ClassVar[str] = "DIR"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Compare(Options):
    """Compare the significance profiles of finished runs, or follow a batch's history over time.

    Writes the tables `profiles` and `correlations`, and report.html with their plots. A result may hold many
    networks. With --groups, the table `differences` tests each class between groups of them.

    Example: motifmill compare yeast/ ecoli/ neurons/ --out comparison/
    """

    argument: ClassVar[str] = "DIR..."

    size: tuple[int, ...] = option(
        (), "The size to compare. Repeat it for more.  [default: all]", "K", least=2, most=12
    )
    measure: Literal["profile", "ratio_profile", "concentration", "count"] = option(
        "profile",
        "The column to compare: normalized z, or normalized abundance, which depends less on size. A collection that "
        "was only counted has just the other two, and gets the first of them.",
    )
    groups: Any = option(None, "A table of network and group, such as patient or control.", "FILE", python=True)
    permutations: int = option(19_999, "For --groups: shuffles of the groups, at most.", "N", least=99, most=10**8)
    seed: int = option(0, "Fixes those shuffles.", "S", least=0, most=2**63 - 1)
    name: tuple[str, ...] = option((), "A name for each DIR, in their order.  [default: the folders']", "TEXT")
    out: str | None = option(None, "The folder for the results, local or a URL such as s3://bucket/name.", "DIR")
    overwrite: bool = option(False, "Replace another job's results. The same comparison is renewed without it.")

    def check(self) -> None:
        if self.out == "":
            raise InputError("--out is empty. Name a folder.")
        if len(set(self.name)) < len(self.name):
            raise InputError("Each --name must differ from the others.")
