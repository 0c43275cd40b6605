"""What other papers and programs call a motif: triad names, Benson's and Pržulj's numbers, igraph's, FANMOD's."""

from functools import cache

import numpy as np

from motifmill.patterns.codes import arcs_of, code_of, motif_ids, pairs_in

# Holland and Leinhardt's name, which counts mutual, one-way and absent pairs, in the order of Benson's M1 to M13.
TRIADS = {
    "030C": 98,
    "120C": 102,
    "210": 110,
    "300": 238,
    "030T": 38,
    "120D": 108,
    "120U": 46,
    "021D": 6,
    "021C": 12,
    "021U": 36,
    "111U": 14,
    "111D": 74,
    "201": 78,
}
BENSON = {f"M{number}": motif for number, motif in enumerate(TRIADS.values(), 1)}

# G0 to G29. Nodes are numbered, and edges listed, in the order of their orbits: Pržulj's for nodes, ORCA's for edges.
GRAPHLETS = (
    "01",
    "02 12",
    "01 02 12",
    "03 12 23",
    "03 13 23",
    "01 03 12 23",
    "03 12 13 23",
    "02 03 12 13 23",
    "01 02 03 12 13 23",
    "03 12 24 34",
    "03 14 24 34",
    "04 14 24 34",
    "04 13 23 24 34",
    "01 14 23 24 34",
    "04 14 23 24 34",
    "01 04 12 23 34",
    "04 12 13 24 34",
    "04 13 23 14 24 34",
    "01 23 04 14 24 34",
    "02 13 14 23 24 34",
    "03 04 13 14 23 24",
    "01 03 14 23 24 34",
    "03 04 13 14 23 24 34",
    "04 12 13 23 14 24 34",
    "03 12 04 14 23 24 34",
    "01 02 13 14 23 24 34",
    "03 04 12 13 14 23 24 34",
    "01 03 12 23 04 14 24 34",
    "02 03 04 12 13 14 23 24 34",
    "01 02 03 04 12 13 14 23 24 34",
)

ISOCLASS_SIZES = {True: (3, 4), False: (3, 4, 5, 6)}  # by direction

# FANMOD's id is a code too, under the numbering that its version of nauty chose. These are from fanmod-cmd's output.
_FANMOD = {
    (3, False): "78 238",
    (3, True): "6 12 14 36 38 46 78 102 140 164 166 174 238",
    (4, False): "4382 4958 8598 13278 27030 31710",
    (4, True): (
        "14 28 30 74 140 142 150 158 202 204 206 222 284 286 332 334 350 390 392 396 398 414 462 536 540 588 590 "
        "602 604 606 652 662 666 668 670 710 714 716 718 734 858 862 924 972 974 990 2076 2116 2118 2124 2126 2134 "
        "2140 2142 2182 2184 2188 2190 2198 2202 2204 2206 2252 2254 2270 2398 2458 2462 2510 2716 2758 2766 2782 "
        "3038 4380 4382 4438 4442 4492 4494 4510 4554 4558 4574 4636 4686 4694 4748 4766 4810 4814 4958 5070 6222 "
        "6284 6286 6302 6350 6494 6558 6606 6862 6878 8538 8588 8598 8606 8650 8652 8670 8732 8844 8862 8906 8908 "
        "8910 9182 10312 10372 10380 10398 10974 13214 13262 13278 14942 15052 16668 16780 16798 16838 16842 16920 "
        "16924 16982 16986 17036 17038 17046 17050 17054 17094 17098 17100 17102 17118 17238 17244 17246 17302 "
        "17306 17308 17310 17356 17358 17374 18460 18504 18518 18568 18572 18574 18582 18590 18634 18636 18638 "
        "18654 18782 18846 18894 19030 19034 19036 19038 19094 19098 19100 19102 19142 19146 19148 19150 19166 "
        "19422 21406 23006 25438 25500 25566 27030 27082 27084 27102 27294 27340 27342 27614 31710"
    ),
    (5, False): (
        "1082430 1083578 1084606 1150364 1150398 1256886 1289662 2133644 2133678 3248028 3248062 3387326 5361086 "
        "7598014 8948910 9997502 11046574 13190438 13225390 14273982 16510910"
    ),
}


@cache
def fanmod_ids(size: int, directed: bool) -> dict[int, int]:
    """By our id."""
    theirs = list(map(int, _FANMOD.get((size, directed), "").split()))
    return dict(zip(motif_ids(theirs, size), theirs))


@cache
def graphlet_numbers(size: int) -> dict[str, int]:
    """The ids of G0 to G29 that have this size."""
    shapes = {f"G{number}": pairs_in(text) for number, text in enumerate(GRAPHLETS) if int(max(text)) == size - 1}
    return dict(zip(shapes, motif_ids([code_of(edges, size, directed=False) for edges in shapes.values()], size)))


@cache
def isoclasses(size: int, directed: bool) -> list[int]:
    """The id of each of igraph's classes, connected or not. It orders them by their least code in its own bit order."""
    if size not in ISOCLASS_SIZES[directed]:
        return []
    pairs = [(u, v) for v in range(size) for u in range(size) if (u != v if directed else u < v)]
    bits = np.array([code_of([pair], size, directed) for pair in pairs])
    codes = (np.arange(1 << len(pairs))[:, None] >> np.arange(len(pairs)) & 1) @ bits
    return list(dict.fromkeys(motif_ids(codes.tolist(), size)))


def all_motifs(size: int, directed: bool) -> list[int]:
    """Every connected class, by id, at the sizes that igraph numbers and size 2. Empty at others."""
    ids = isoclasses(size, directed) if size > 2 else [2, 6] if directed else [6]
    return sorted(motif for motif in ids if is_connected(motif, size))


def is_connected(code: int, size: int) -> bool:
    arcs, reached = arcs_of(code, size), {0}
    for _ in range(size):
        reached |= {u for arc in arcs if not reached.isdisjoint(arc) for u in arc}
    return len(reached) == size
