"""Delimited text as people type and save it."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from motifmill.readers.text import blocks, cells

NUMBERS = "1>2 2>3 1>3"
NAMES = "ann>bob bob>cy ann>cy"

AS_NUMBERS = {
    "plain": "1 2\n2 3\n1 3\n",
    "no last line end": "1 2\n2 3\n1 3",
    "old Mac": "1 2\r2 3\r1 3\r",
    "doubled line ends": "1,2\r\r\n2,3\r\r\n1,3\r\r\n",
    "DOS end mark": "1 2\r\n2 3\r\n1 3\r\n\x1a",
    "ragged spaces": "  1   2\n\n2\t3 \n# a note\n1 3\n\n",
    "aligned": "  1   2  0.5\n  2   3  1.5\n  1   3  2.5  ",
    "runs of tabs": "1\t\t2\n2\t\t3\n1\t3\n",
    "trailing tabs": "1\t2\t\n2\t3\t\n1\t3\t\n",
    "mfinder": "1 2 1\n2 3 1\n1 3 1\n",
    "Kavosh": "3\n1 2\n2 3\n1 3\n",
    "two counts": "3\n3\n1 2\n2 3\n1 3\n",
    "counts above weights": "3 3\n1 2 7\n2 3 7\n1 3 7\n",
    "matrix size": "3 3 3\n1 2\n2 3\n1 3\n",
    "decimal commas": "1 2 0,5\n2 3 1,5\n1 3 2,5\n",
    "some weights": "1 2\n2 3 0.5\n1 3\n",
    "NetworkX": "1 2 {'a': 1, 'b': 2}\n2 3 {}\n1 3 {'a': 1, 'b': 2}\n",
    "comments at line ends": "1 2 # first one\n2 3 #second\n1 3\n",
    "commented out": "1 2\n#5 6\n2 3\n%7 8\n1 3\n",
    "SNAP": "# Directed graph\n# Nodes: 3 Edges: 3\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n1\t3\n",
    "commented header": "# target source\n2 1\n3 2\n3 1\n",
    "unknown header": "eats eaten\n1 2\n2 3\n1 3\n",
    "title": "The network of strain 4\n1 2\n2 3\n1 3\n",
    "title of two words": "My network\n\n1 2\n2 3\n1 3\n",
    "title of three words": "Source and target\n\n1 2 1\n2 3 1\n1 3 1\n",
    "prose in a comment": "# links from to\n1 2 1\n2 3 1\n1 3 1\n",
    "double tabs": "1\t\t2\n2\t\t3\n1\t\t3\n",
    "short names": "n1,n2,n\n1,2,5\n2,3,5\n1,3,5\n",
    "two titles": "My network\nsecond version\n\n1 2\n2 3\n1 3\n",
    "header of four words": "Source Node Target Node\n1 2\n2 3\n1 3\n",
    "savetxt": "1.000e+00 2.000e+00\n2.000e+00 3.000e+00\n1.000e+00 3.000e+00\n",
    "float column": "from,to\n1,2.0\n2,3.0\n1,3.0\n",
    "pandas unnamed": ",0,1\n0,1,2\n1,2,3\n2,1,3\n",
    "R's row names": '"V1" "V2"\n"1" 1 2\n"2" 2 3\n"3" 1 3\n',
    "R's CSV": '"","V1","V2"\n"1",1,2\n"2",2,3\n"3",1,3\n',
    "R's three columns": "V1,V2,V3\n1,2,5\n2,3,6\n1,3,5\n",
    "fenced": "```csv\n1,2\n2,3\n1,3\n```\n",
    "joined files": "from,to\n1,2\n\ufefffrom,to\n2,3\n1,3\n",
    "CAVE": "id,pre_pt_supervoxel_id,pre_pt_root_id,post_pt_supervoxel_id,post_pt_root_id\n"
    "7,8,1,9,2\n8,8,2,9,3\n9,8,1,9,3\n",
    "neuPrint": "type_pre,type_post,bodyId_pre,bodyId_post\nx,y,1,2\nx,y,2,3\nx,y,1,3\n",
    "BioGRID": "#BioGRID Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B\t"
    "BioGRID ID Interactor A\tBioGRID ID Interactor B\n7\t-\t-\t1\t2\n8\t5\t-\t2\t3\n9\t5\t6\t1\t3\n",
}
AS_NAMES = {
    "plain": "ann bob\nbob cy\nann cy\n",
    "first row with a space": "ann bob\nbob\tcy\nann\tcy\n",
    "bars": "ann|bob\nbob|cy\nann|cy\n",
    "padded": "from , to\n ann, bob\nbob ,\tcy\nann, cy \n",
    "padded quotes": 'from, to\n"ann", "bob"\n"bob" , "cy"\n "ann", cy\n',
    "no-break space": "from,to\nann\u00a0,bob\nbob,cy\nann,cy\n",
    "semicolons": "\ufeffSource;Target;Weight\r\nann;bob;0,5\r\nbob;cy;1,5\r\nann;cy;2\r\n;;\r\n",
    "hint": "sep=;\nfrom;to\nann;bob\nbob;cy\nann;cy\n",
    "title": "Regulation, from A to Z, in strain 4\n\nfrom,to\nann,bob\nbob,cy\nann,cy\n",
    "title from a sheet": "Table 1,,\n,,\nhunter,hunted,weight\nann,bob,1\nbob,cy,2\nann,cy,1\n",
    "title without a header": "Friends\nann,bob\nbob,cy\nann,cy\n",
    "title of two fields": "Edges of the graph, version 2\nu,v\nann,bob\nbob,cy\nann,cy\n",
    "names of groups": "Pair,,Measured\nhunter,hunted,weight\nann,bob,1\nbob,cy,2\nann,cy,1\n",
    "export details": "Exported,2024-01-01\nBy,Jo\n\nFROM,TO\nann,bob\nbob,cy\nann,cy\n",
    "units": "from,to,weight\n(id),(id),(kg)\nann,bob,1\nbob,cy,2\nann,cy,3\n",
    "totals": "from,to,weight\nann,bob,1\nbob,cy,2\nann,cy,3\nTotal,,6\n",
    "reversed": "Id,Target,Source\n10,bob,ann\n11,cy,bob\n12,cy,ann\n",
    "factor last": "Target gene\tTF\nbob\tann\ncy\tbob\ncy\tann\n",
    "ids before names": "source_name,source_id,target_name,target_id\nA,ann,B,bob\nB,bob,C,cy\nA,ann,C,cy\n",
    "types as nodes": "type_pre,type_post\nann,bob\nbob,cy\nann,cy\n",
    "a source beside": "from,to,source\nann,bob,x\nbob,cy,x\nann,cy,y\n",
    "dates beside": "start_date,end_date,person1,person2\n1,2,ann,bob\n1,2,bob,cy\n1,2,ann,cy\n",
    "index": ",hunter,hunted\n0,ann,bob\n1,bob,cy\n2,ann,cy\n",
    "index without a header": "0,ann,bob\n1,bob,cy\n2,ann,cy\n",
    "pandas unnamed": "0,1\nann,bob\nbob,cy\nann,cy\n",
    "weight first": "weight,hunter,hunted\n3,ann,bob\n3,bob,cy\n4,ann,cy\n",
    "empty first column": ",from,to\n,ann,bob\n,bob,cy\n,ann,cy\n",
    "short rows": "from,to,note\nann,bob\nbob,cy,old\nann,cy\n",
    "notes of two lines": 'from,to,note\nann,bob,"one,\ntwo"\nbob,cy,5" wide\nann,cy,6" wide\n',
    "arrows": "ann -> bob\nbob -> cy\nann -> cy\n",
    "Markdown": "| from | to |\n|------|----|\n| ann | bob |\n| bob | cy |\n| ann | cy |\n",
    "TRRUST": "ann\tbob\tRepression\t1;2\nbob\tcy\tUnknown\t3;4\nann\tcy\tUnknown\t5;6\n",
    "STRING": "protein1 protein2 combined_score\nann bob 150\nbob cy 900\nann cy 400\n",
    "Cytoscape": '"SUID","interaction","name"\n"7","pp","ann (pp) bob"\n"8","pd","bob (pd) cy"\n'
    '"9","interacts with","ann (interacts with) cy"\n',
}


@pytest.mark.parametrize("form", AS_NUMBERS)
def test_numbered_nodes(read, form):
    assert read(AS_NUMBERS[form]).edges == NUMBERS


@pytest.mark.parametrize("form", AS_NAMES)
def test_named_nodes(read, form):
    assert read(AS_NAMES[form]).edges == NAMES


@pytest.mark.parametrize(
    "text,edges",
    [
        ("a b\nc d\n", "a>b c>d"),
        ("CDK1 CDK2\nTP53 MDM2\n", "CDK1>CDK2 TP53>MDM2"),
        ("SRC,POST,1\nTP53,MYC,2\n", "SRC>POST TP53>MYC"),
        ("node4 node6\nnode1 node2\n", "node4>node6 node1>node2"),
        ("u v\na b\nb c\n", "a>b b>c"),
        ("hunter hunted\nn1 n2\nn2 n3\nn1 n3\n", "n1>n2 n2>n3 n1>n3"),
        ("from to\n1 2 5\n2 3 7\n3 1 9\n", "1>2 2>3 3>1"),
        ("Edges of the graph, version 2\n6,2,1\n2,4,1\n", "6>2 2>4"),
        ("Source,FlyWire\nBy,Jo\nSource,Target\na,b\nb,c\n", "a>b b>c"),
        (",V1,V2,V3\n1,0,1,1\n2,0,0,1\n3,0,0,0\n", "1>2 1>3 2>3"),
        ("a 0 1 1\nb 0 0 1\nc 0 0 0\n", "a>b a>c b>c"),
        ("0,1,2,3,4\n0,7,0,0,0\n" + "0,0,0,0,0\n" * 4, "0>1"),
        ("0,1,2\n5,6,0.5\n6,7,1.5\n", "5>6 6>7"),
        ("A,B\nfox,hare\n", "fox>hare"),
        ("A,B\nB,C\n", "A>B B>C"),
        ("u v\n1 2\n2 3\n", "1>2 2>3"),
        ("node1 node2\nnode3 node4\n", "node1>node2 node3>node4"),
        ("YKR026C YGL122C\nYOL123W YGR218W\n", "YKR026C>YGL122C YOL123W>YGR218W"),
        ("source,sink\nsource,mid\nmid,sink\n", "source>sink source>mid mid>sink"),
        ("from\tto\nNew York\tLa Paz\nLa Paz\tSan Juan\n", "New York>La Paz La Paz>San Juan"),
        ('"New York" Lima\nLima "La Paz"\n', "New York>Lima Lima>La Paz"),
        ('from,to\n"Oak, red","Cat ""wild"""\n', 'Oak, red>Cat "wild"'),
        ('from\tto\n"Big" Al\tO\'Neil\nC#\t5" nail\n', '"Big" Al>O\'Neil C#>5" nail'),
        ("# tags\n#ai #ml\n#ml #go\n", "#ai>#ml #ml>#go"),
        ("tag,user\n#ai,ann\n#ml,ann\n#go,bob\n", "#ai>ann #ml>ann #go>bob"),
        ("# pages\n%C3%89ire\tBede\nBede\t%C3%89ire\n", "%C3%89ire>Bede Bede>%C3%89ire"),
        ("3 3\n0 1\n1 2\n0 2\n", "0>1 1>2 0>2"),
        ("3 4\n1 2\n2 3\n1 3\n3 1\n", "1>2 2>3 1>3 3>1"),
        ("3 4\n1 2\n2 3\n", "3>4 1>2 2>3"),
        ("1 2 1\n2 3 1\n3 1 1\n", "1>2 2>3 3>1"),
        ("0 1 1\n0 0 1\n0 0 0\n", "1>2 1>3 2>3"),
        (",a,b,c\nc,0,0,0\na,0,2,1\nb,,,1\n", "a>b a>c b>c"),
        ("a b c\na 0 1 1\nb 0 0 1\nc 0 0 0\n", "a>b a>c b>c"),
        ("ann,bob,cy\n0,1,1\n0,0,1\n0,0,0\n", "ann>bob ann>cy bob>cy"),
        (",0,1,2\n0,0,1,1\n1,0,0,1\n2,0,0,0\n", "0>1 0>2 1>2"),
    ],
)
def test_other_forms(read, text, edges):
    assert read(text).edges == edges


@pytest.mark.parametrize(
    "text,cause",
    [
        ("", "empty"),
        ("# nothing\n\n", "only comments"),
        ("from,to\n", "no rows"),
        ("1\n2\n3\n", "no edge list"),
        ("1 2\n2 3\n9\n1 5\n", "line 3"),
        ("2\n1 2\n2 3\n3 4\n", "line 1"),
        ("1 2 1\n2 3 1\n1 3 1\n4 5", "truncated"),
        ("from,to,weight\na,b,1\nb,c,1\nc,1\nc,d,1\nd,e,1\n", "line 4"),
        ("from,to\na,b\nOak, red,b\nb,c\n", "line 3"),
        ("a b\nb c\nNew York c\nc d\n", "line 3"),
        ("1 2 3 4\n2 3\n3 4\n4 1\n", "line 1"),
        ('from,to\na,b\nb,"c\nc,d\n', "line 3: a quote"),
        ("from,to\na,b\nto,from\nc,b\n", "line 3: a second header"),
        ("hunter,hunted\nfox,hare\nowl,vole\n", "--header or --no-header"),
        ("3 2\n1 2\n1 3\n", "numbers of nodes and edges"),
        ("5 9\n0 1\n1 2\n2 3\n3 4\n0 2\n0 3\n", "truncated"),
        ("site,hunter,hunted,weight\nx,a,b,1\nx,b,c,1\n", "1 'site', 2 'hunter', 3 'hunted'"),
        ("Id,Label\n1,ann\n2,bob\n", "not look like an edge list"),
        ("Source,Weight\nann,1\nbob,2\n", "not look like an edge list"),
        ("Source,Target\nann,\nbob,\n", "'Target'"),
        ("TF,Target,Source\na,b,TRRUST\nb,c,TRRUST\n", "in doubt"),
        ("200 1 2\n220 2 3\n220 3 1\n240 1 3\n", "other columns share"),
        ("a\t\tup\nb\t\tdown\na\t\tup\n", "column 2 is empty"),
        ("hunter hunted\n4 1 2\n7 2 3\n9 1 3\n12 3 4\n", "other columns share"),
        ("(1, 2)\n(2, 3)\n", "brackets"),
        ("1,2\n2 3\n1 3\n3 1\n", "line 1"),
        ("0 1 2 3 4\n1 2 3 4\n2 3 4\n3 4\n", "adjlist"),
        ("% sym unweighted\n% 30 20 20\n10 11\n11 12\n12 1", "truncated"),
        ("0.51 1.25\n0.73 2.75\n0.12 3.5\n", "measurements"),
        ("ann likes bob\nbob likes cy\n", "--source and --target"),
        ("0 5 7\n1 7 9\n2 9 5\n3 5 9\n", "no plain edge list"),
        (",a,b,c\na,0,1,x\nb,0,0,1\nc,0,0,0\n", "line 2"),
        ("<!DOCTYPE html>\n<html><body>Not found</body></html>\n", "web page"),
        ('{"a": [1, 2]}', "JSON"),
        ("\0" * 99, "NUL"),
    ],
)
def test_refusals(refusal, text, cause):
    assert cause in refusal(text)


def test_options_settle_doubts(read):
    assert read("hunter,hunted\nfox,hare\n owl,vole\n", header=True).edges == "fox>hare owl>vole"
    assert read("ant,bee\nfox,hare\n", header=False).edges == "ant>bee fox>hare"
    assert read("3 2\n1 2\n1 3\n", header=True).edges == "1>2 1>3"
    assert read("3 2\n1 2\n1 3\n", header=False).edges == "3>2 1>2 1>3"
    assert read("3\n1 2\n1 3\n", header=True).edges == "1>2 1>3"
    assert read("ann likes bob\nbob likes cy\n", source=1, target="3").edges == "ann>bob bob>cy"
    assert read("site,hunter,hunted\nx,a,b\n", source="Hunter", target="hunted").edges == "a>b"
    assert read("1 2\n2 3\n", source=2).edges == "2>1 3>2"
    assert read("1:2\n2:3\n", separator=":").edges == "1>2 2>3"
    assert read("from,to\n#1 fan,b\nb,c\nc,d\n", comments=False).edges == "#1 fan>b b>c c>d"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(read, encoding):
    assert read("From\tTo\r\nZoë\tÅsa\r\nÅsa\tBo\r\n".encode(encoding)).edges == "Zoë>Åsa Åsa>Bo"


def test_another_encoding_is_asked_for(read, refusal):
    data = "from,to\n俭粒,弗涪\n".encode("gbk")
    assert "--encoding" in refusal(data, encoding="utf-8")
    assert read(data, encoding="gbk").edges == "俭粒>弗涪"


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_line_numbers_hold_across_blocks(read, refusal, monkeypatch, separator):
    monkeypatch.setattr(blocks, "BLOCK_CHARS", 500)
    text = "# a\n\n" + "".join(f"{i}{separator}{i + 1}\r\n" for i in range(400)) + "\n# b\n"
    found = read(text)
    assert found.pieces > 5 and found.frame.height == 400
    assert "line 405:" in refusal(f"{text}9\n1{separator}5\n")


@pytest.mark.parametrize(
    "text", ["1 2\n2 3\n", "# c\n1\t2\r\n2\t3", "  1   2 \n  2   3 \n", 'from,to,note\n"1","2","a, b"\n"2","3","c"\n']
)
def test_regular_blocks_go_to_the_csv_reader(read, monkeypatch, text):
    monkeypatch.delattr(cells, "_irregular")
    assert read(text).edges == "1>2 2>3"


def test_counts_are_checked_past_the_sample(read):
    rows = "".join(f"{i % 500} {i % 499}\n" for i in range(70_000))
    assert read("500 70000\n" + rows).frame.height == 70_000


def test_a_file_cut_short_of_its_comment_is_refused(refusal):
    assert "truncated" in refusal("# Nodes: 9 Edges: 20\n10 11\n11 12\n12 1")


def test_a_line_past_the_limit_is_refused(refusal):
    assert "line 2: the line is longer" in refusal("1 2\n" + "3 4 " * (blocks.MAX_LINE // 4 + 1) + "\n5 6\n")


name = st.text("ab7é李 ,;|\t\"'#%\n", min_size=1, max_size=6).map(lambda text: f"n{text}x")


@settings(max_examples=60)
@given(
    edges=st.lists(st.tuples(name, name), min_size=1, max_size=12),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n"]),
    block=st.sampled_from([20, 1000]),
)
def test_what_a_csv_writer_wrote_comes_back(load, tmp_path_factory, edges, separator, quoting, ending, block):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending).writerows([("from", "to"), *edges])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_CHARS", block)
        assert load(path).frame.rows() == edges


gap = st.text(" \t", min_size=1, max_size=3)
margin = st.text(" ", max_size=2)
between = st.sampled_from(["", "", "\n", " \n", "# 1 2\n", '% a "note\n'])


@settings(max_examples=60)
@given(
    st.lists(st.tuples(between, margin, st.integers(0, 99), gap, st.integers(0, 99), margin), min_size=1, max_size=9)
)
def test_any_spacing_comes_back(load, tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "typed.txt"
    path.write_text("".join("".join(map(str, row)) + "\n" for row in rows))
    assert load(path, header=False).frame.rows() == [(str(row[2]), str(row[4])) for row in rows]
