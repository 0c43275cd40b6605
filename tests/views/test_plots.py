import io
from xml.etree import ElementTree

import matplotlib
import networkx as nx
import polars as pl
import pytest

import motifmill as mm
from motifmill.views.plots.canvas import Plot, plot_below
from motifmill.views.plots.locations import clique_sizes
from motifmill.views.sketch import Inks, sketches


def texts(figure):
    """What a saved SVG says. A formula would be split into its glyphs, or fail to parse."""
    saved = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(saved, format="svg")
    return [each.text for each in ElementTree.fromstring(saved.getvalue()).iterfind(".//{*}text")]


def test_the_profile_has_a_bar_and_a_picture_for_each_class(directed):
    (axes,) = directed.plot_profile(3).axes
    bars = {label.get_text(): bar.get_height() for label, bar in zip(axes.get_xticklabels(), axes.patches)}
    assert bars == dict(directed.motifs.filter(size=3).select("motif", "profile").drop_nulls().rows())
    assert len(axes.child_axes) == len(bars) and axes.figure.canvas.manager is None


def test_pictures_stay_in_the_figure_when_their_ids_are_too_long_to_show():
    figure = Plot(8, 3)
    axes = figure.subplots()
    cycle = pl.DataFrame({"size": [3], "motif": ["98"], "edges": ["0->1 1->2 2->0"]})
    plot_below(axes, sketches(cycle, True, Inks({}, {})), ["1331541886"], 14, 0.5)
    figure.savefig(io.BytesIO(), format="png")
    assert axes.child_axes[0].get_position().y0 >= 0


def test_the_null_histogram_marks_the_observed_count(directed):
    figure, count = directed.plot_null("feed-forward loop"), directed.motifs.filter(motif="38", size=3)["count"].item()
    assert figure.axes[1].patches[0].get_data().values.sum() == 300
    assert list(figure.axes[1].lines[0].get_xdata()) == [count, count] and f"observed: {count}" in texts(figure)
    figure.savefig(pdf := io.BytesIO(), format="pdf")
    assert pdf.getvalue().startswith(b"%PDF") and figure._repr_png_()[0].startswith(b"\x89PNG")


def test_the_gallery_gives_each_size_a_turn(undirected):
    census = mm.count(nx.wheel_graph(7), size=[3, 4], workers=1)
    assert set(census.motifs.group_by("size").first()["name"]) <= set(texts(census.plot_motifs(most=2)))
    said = texts(undirected.plot_motifs())
    assert {"triangle", "4-clique"} <= set(said) and "path" not in said
    assert texts(undirected.plot_motifs(undirected.motifs.clear())) == ["No motifs"]


def test_labels_and_names_are_not_read_as_formulas(coloured, awkward_labels):
    shown = coloured.motifs.filter(pl.col("labels").str.contains("frac") & pl.col("labels").str.contains("_hidden"))
    assert {awkward_labels[1], awkward_labels[3]} <= set(texts(coloured.plot_motifs(shown, most=1)))
    compared = mm.compare(dict(zip(awkward_labels, [coloured] * 4)))
    for figure in (compared.plot_profile(most=2), compared.plot_correlations()):
        assert set(awkward_labels) <= set(texts(figure))


def test_a_signature_is_a_row_of_the_orbits():
    graph = nx.relabel_nodes(nx.lollipop_graph(4, 2), {0: "$a$"})
    nodes, edges = (mm.orbits(graph, size=3, edges=edges, workers=1) for edges in (False, True))
    figure = nodes.plot_signature("$a$", 5)
    assert [list(line.get_ydata()) for line in figure.axes[0].lines] == [[3, 1, 0, 3], [1, 1, 0, 0]]
    assert "node $a$" in texts(figure)
    assert [list(line.get_ydata()) for line in edges.plot_signature((4, 5), (5, 4)).axes[0].lines] == [[1, 0]] * 2
    matrix, ids = nodes.matrix()
    assert matrix[ids.index_of("$a$")].tolist() == [3, 1, 0, 3]
    with pytest.raises(mm.InputError, match="no node 'b'"):
        nodes.plot_signature("b")


def test_the_sweep_marks_the_best_cut():
    result = mm.clusters(nx.karate_club_graph(), motif="triangle", workers=1)
    curve, best = result.plot_sweep().axes[0].lines
    assert list(curve.get_ydata()) == result.sweep["conductance"].to_list()
    assert best.get_xydata().tolist() == [[result.conductance["nodes"][0], result.sweep["conductance"].min()]]


def test_each_clique_is_a_plateau_of_the_density_plot():
    graph = nx.disjoint_union_all([nx.complete_graph(4), nx.complete_graph(6), nx.path_graph(2)])
    graph.add_edge(0, 4)
    result = mm.cores(graph, workers=1)
    assert clique_sizes(result.cores).tolist() == [6] * 6 + [2, 4, 4, 4] + [2, 2]
    assert result.plot_density().axes[0].patches[0].get_data().values.tolist() == [6, 2, 4, 2]


def test_a_plot_that_cannot_be_made_says_why(directed, coloured):
    for plot, cause in [
        (directed.plot_sweep, "needs a result of `clusters`"),
        (lambda: directed.plot_profile(5), "Choose from 3, 4"),
        (lambda: directed.plot_null("4-clique"), "Neither the network nor a replica"),
        (lambda: directed.plot_null(14), "several of this run's sizes"),
        (lambda: coloured.plot_null("fan-out"), "such as labels="),
    ]:
        with pytest.raises(mm.InputError, match=cause):
            plot()


def test_a_result_displays_its_main_table_with_pictures(directed):
    shown = mm.open(directed.folder.url)._repr_html_()
    assert shown.count("<svg") == shown.count("<tr>") - 1 > 10 and "bi-fan" in shown
    assert directed.show(directed.motifs.filter(size=3), rows=2)._repr_html_().count("<circle") == 6
