"""Tables that resemble another layout: each is read as it was meant, or asked about with advice that works."""

import numpy as np
import pandas as pd
import pytest

import motifmill as mm

PLANTS = ["Rosa alba", "Salix nigra", "7 hills", "Viola (wild)", "Bellis", "Poa"]
BEES = ["Apis", "Bombus", "Osmia", "Andrena", "Syrphus", "Pieris"]
SEEDS = pytest.mark.parametrize("seed", range(4))
MATRIX, COLUMNS = "--format matrix", "--source and --target"


def web(seed, down=PLANTS, across=BEES):
    random, shape = np.random.default_rng(seed), (len(down), len(across))
    return pd.DataFrame(random.integers(1, 9, shape) * (random.random(shape) < 0.55), down, across)


def entries(frame):
    return {(str(u), str(v)) for (u, v), weight in frame.stack().items() if weight}


def arcs(found):
    return set(found.frame.select("source", "target").cast(str).rows())


def pairs(seed, count=40, nodes=20):
    return [divmod(int(each), nodes) for each in np.random.default_rng(seed).choice(nodes**2, count, replace=False)]


def lines(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def codes(letter):
    return [f"{letter}{at}" for at in range(1, 7)]


@pytest.mark.parametrize(
    "down,across",
    [(codes("F"), codes("M")), (codes("Y"), codes("X")), (PLANTS, range(2001, 2007)), (PLANTS, codes("C"))],
)
def test_a_square_matrix_may_have_two_modes(read, down, across):
    found = read(web(0, down, across).to_csv())
    assert arcs(found) == entries(web(0, down, across)) and found.source.two_mode == "declared"


@pytest.mark.parametrize("across", [codes("V"), range(6), range(1, 7)])
def test_a_margin_that_only_counts_is_blank(read, across):
    assert arcs(read(web(0, PLANTS, across).to_csv())) == entries(web(0, PLANTS, PLANTS))


@SEEDS
def test_nodes_called_all_and_sum(read, seed):
    names = ["TP53", "SUM", "MYC", "EGFR", "KRAS", "ALL"]
    for frame in (web(seed, names, names), web(seed, names, BEES)):
        assert arcs(read(frame.to_csv())) == entries(frame)


@SEEDS
@pytest.mark.parametrize("across", [PLANTS, BEES])
@pytest.mark.parametrize("name", ["ALL", "Total visits", "Gesamt"])
def test_one_margin_of_totals(read, seed, across, name):
    frame = web(seed, across=across)
    right, degrees = (frame.assign(**{name: each.sum(axis=1)}) for each in (frame, frame > 0))
    below = pd.concat([frame, frame.sum().to_frame(name).T])
    for written in (right, degrees, below, right[[name, *across]], pd.concat([right, below[-1:]])):
        found = read(written.to_csv())
        assert arcs(found) == entries(frame) and f"{name!r} holds the totals" in found.remarks


@pytest.mark.parametrize("across,name", [(PLANTS, "age"), (PLANTS, "tall"), (BEES, "Total"), (BEES, "All")])
def test_a_column_that_may_be_no_node(read, refusal, across, name):
    frame = web(1, across=across).assign(**{name: [1, 0, 1, 1, 0, 1]})
    assert repr(name) in (message := refusal(frame.to_csv())) and MATRIX in message and "It begins" in message
    assert arcs(read(frame.to_csv(), format="matrix")) == entries(frame)


def test_a_crosstab_with_a_node_that_is_only_a_target(load):
    rows = [tuple(pair) for pair in ["ab", "bc", "ca", "az", "cb"]]
    assert arcs(load(pd.crosstab(*map(pd.Series, zip(*rows))))) == set(rows)


@SEEDS
def test_an_indexed_edge_list_with_columns_of_zeros(read, refusal, seed):
    rows = [(u, v, at % 5 == 0, at % 3 == 0, at % 4 == 0) for at, (u, v) in enumerate(pairs(seed))]
    text = pd.DataFrame(rows, columns=["pupil", "friend", "wave1", "wave2", "wave3"]).astype(int).to_csv()
    assert COLUMNS in refusal(text)
    assert arcs(read(text, source="pupil", target="friend")) == {(str(u), str(v)) for u, v in pairs(seed)}


@pytest.mark.parametrize("columns", [slice(None, None, -1), slice(4), slice(1, 4)])
def test_names_that_r_has_mangled(read, columns):
    frame = web(2, across=PLANTS).iloc[:, columns]
    mangled = ["Rosa.alba", "Salix.nigra", "X7.hills", "Viola..wild.", "Bellis", "Poa"][columns]
    assert arcs(read(frame.set_axis(mangled, axis=1).to_csv())) == entries(frame)


@SEEDS
@pytest.mark.parametrize("corner", [None, "plant"])
def test_marks_of_presence(read, seed, corner):
    frame = web(seed)
    marked = frame.map(lambda count: "x" if count else "").rename_axis(corner)
    assert arcs(read(marked.to_csv())) == entries(frame)
    assert arcs(read(marked.assign(Total=(frame > 0).sum(axis=1)).to_csv(sep="\t"))) == entries(frame)


@SEEDS
@pytest.mark.parametrize(
    "row,ends",
    [
        (lambda u, v: (f"drug{u}", ["binds", "inhibits"][v % 2], f"gene{v}"), (1, 3)),
        (lambda u, v: (f"drug{u}", "binds", 5000 + v), (1, 3)),
        (lambda u, v: (f"site{(u + v) % 3}", f"plant{u}", f"bee{v}", 2), (2, 3)),
        (lambda u, v: (f"2020-01-{u + 1:02} 10:{v:02}", f"user{u}", f"item{v % 3}"), (2, 3)),
    ],
)
def test_endpoints_that_do_not_come_first(read, refusal, seed, row, ends):
    rows = [row(*pair) for pair in pairs(seed)]
    assert COLUMNS in refusal(lines(rows))
    found = read(lines(rows), source=ends[0], target=ends[1])
    assert arcs(found) == {tuple(str(each[end - 1]) for end in ends) for each in rows}


@SEEDS
@pytest.mark.parametrize(
    "row",
    [
        lambda u, v: (f"TF{u}", f"G{v}", ["Activation", "Repression", "Unknown"][(u + v) % 3], f"{u}1;{v}2"),
        lambda u, v: (f"user{u}", f"item{v}", f"2020-01-{u + 1:02}"),
        lambda u, v: (f"plant{u}", f"bee{v}", u + v),
        lambda u, v: (20 * u + v, f"hub{'abc'[v % 3]}"),
        lambda u, v: (u, (u + 1 + v % 19) % 20, 1 + v % 3, 0.5, u / 7, v / 7, 10**9 + u),
    ],
)
def test_endpoints_that_come_first(read, seed, row):
    rows = [row(*pair) for pair in pairs(seed)]
    assert arcs(read(lines(rows))) == {(str(u), str(v)) for u, v, *_ in rows}


def test_a_header_that_names_one_role(read):
    rows = [(f"g{u}", f"op{v}") for u, v in pairs(0)]
    assert arcs(read(lines([("regulator_gene", "operon"), *rows]))) == set(rows)


@SEEDS
@pytest.mark.parametrize("width,most", [(5, 9), (4, 30), (3, 2), (3, 4)])
def test_a_tall_matrix_with_no_names(load, save, seed, width, most):
    cells = np.random.default_rng(seed).integers(0, most, (30, width))
    for given in (cells, save(lines(cells))):
        with pytest.raises(mm.InputError, match=MATRIX):
            load(given)
        assert load(given, format="matrix").frame.height == np.count_nonzero(cells)


@pytest.mark.parametrize("text", ["# a\nb 1\nc 2\n# b\nc 1\n", "# a\nb\nc\n# b\nc\n"])
def test_lgl(read, refusal, text):
    assert "--format lgl" in refusal(text)
    assert read(text, format="lgl").edges == read(text, "g.lgl").edges == "a>b a>c b>c"
    assert read("# 2019\n1 2\n2 3\n# 2020\n3 1\n").edges == "1>2 2>3 3>1"


def test_dl_declares_two_modes_of_one_size(read):
    found = read("dl nr=2, nc=2 format=fullmatrix\ndata:\n1 0\n1 1\n")
    assert (found.edges, found.source.two_mode) == ("L1>R1 L2>R1 L2>R2", "declared")
