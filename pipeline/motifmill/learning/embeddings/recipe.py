"""What a user may choose about an embedding. Each model reads its own part."""

from typing import NamedTuple

from motifmill.patterns.pattern import Pattern


class Recipe(NamedTuple):
    dimensions: int = 128
    # HONE
    steps: int = 2
    matrix: str = "transition"
    diffusion: bool = True
    # RUM and DeepWalk
    walks: int = 10  # from each node
    walk_length: int = 80
    window: int = 10
    # MODEL
    motif: Pattern | None = None
