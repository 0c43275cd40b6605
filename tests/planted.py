"""Collections whose labels follow from a planted motif."""

import numpy as np
import polars as pl


def planted_collection(count, seed=0, nodes=14):
    """Random trees with one ring each: of 4 nodes where the label is `square`, and of 3 where it is `triangle`."""
    random, rows = np.random.default_rng(seed), []
    labels = {f"g{i}": ("triangle", "square")[i % 2] for i in range(count)}
    for i, name in enumerate(labels):
        ring = 3 + i % 2
        rows += [(name, v, (v + 1) % ring) for v in range(ring)]
        rows += [(name, v, int(random.integers(v))) for v in range(ring, nodes)]
    return pl.DataFrame(rows, ["network", "source", "target"], orient="row"), labels
