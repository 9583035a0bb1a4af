import csv
import gzip
import io
import json
import os
import random
import re
import tracemalloc
import warnings
import zipfile

import openpyxl
import pandas as pd
import pytest

from textclust import TextVectorizer, read_corpus, run_study
from textclust.corpora import file_io, table_parsers
from textclust.corpora.file_io import ReadingWarning
from textclust.errors import InputError, TooLargeError

pytestmark = pytest.mark.filterwarnings("error::textclust.corpora.file_io.ReadingWarning")

HEADER = ["id", "label", "text"]
BODY = [
    ["007", "food", "Café au lait, crème brûlée; bread"],
    ["a2", "food", '"Best" soup\nof the chef'],
    ["a3", "NA", "NA"],
    ["a4", "sport", ""],
    ["a5", "sport", "=goal <script> won"],
]
EXPECTED = tuple(map(list, zip(*BODY, strict=True)))


def build_csv(table=(HEADER, *BODY), **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n", **dialect}).writerows(table)
    return file.getvalue()


def build_xlsx(**sheets):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for title, table in sheets.items():
        sheet = workbook.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in table:
            sheet.append(row)
    workbook.save(file)
    return file.getvalue()


def patch_sheet_xml(data, transform):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, transform(old.read(name)) if name.endswith("sheet2.xml") else old.read(name))
    return file.getvalue()


JSON_LINES = "".join(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n" for row in BODY)


@pytest.fixture
def write_file(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content.encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return path

    return write_file


def get_fields(corpus):
    return corpus.documents, None if corpus.labels is None else corpus.labels.tolist(), corpus.texts


FILE_CONTENTS = {
    "clean.csv": build_csv(),
    "semicolons.csv": build_csv(delimiter=";"),
    "bars.csv": build_csv(delimiter="|"),
    "tabs.csv": build_csv(delimiter="\t"),
    "tabs.tsv": build_csv(delimiter="\t"),
    "tabs.txt": build_csv(delimiter="\t"),
    "commas.tsv": build_csv(),
    "quoted.CSV": build_csv(quoting=csv.QUOTE_ALL),
    "spaced.csv": build_csv(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "windows.csv": "\ufeff" + build_csv().replace("\n", "\r\n"),
    "unicode.txt": build_csv(delimiter="\t").encode("utf-16"),
    "mac.csv": build_csv().replace("\n", "\r"),
    "hint.csv": "sep=;\n" + build_csv(delimiter=";"),
    "blank-rows.csv": build_csv([[], HEADER, ["", "", ""], *BODY[:2], [], *BODY[2:], ["", " ", ""]]),
    "case.csv": build_csv([["ID", " Label ", "TEXT"], *BODY]),
    "margins.csv": build_csv([["", *row, ""] for row in (HEADER, *BODY)]),
    "index.csv": pd.DataFrame(BODY, columns=HEADER).to_csv(),
    "reversed.csv": build_csv([row[::-1] for row in (HEADER, *BODY)]),
    "packed.csv.gz": build_csv(),
    "clean.jsonl": JSON_LINES,
    "windows.ndjson": "\ufeff" + JSON_LINES.replace("\n", "\r\n\r\n"),
    "packed.jsonl.gz": JSON_LINES,
    "array.json": pd.DataFrame(BODY, columns=HEADER).to_json(orient="records", indent=2),
    "records": JSON_LINES,
    "clean.xlsx": build_xlsx(data=[HEADER, *BODY]),
    "packed.xlsx.gz": build_xlsx(data=[HEADER, *BODY]),
    "margins.xlsx": build_xlsx(hidden=[["x"]], data=[[], *([None, *row] for row in (HEADER, *BODY))]),
    "wrong-size.xlsx": patch_sheet_xml(
        build_xlsx(data=[HEADER, *BODY]), lambda xml: xml.replace(b"A1:C6", b"A1:A1")
    ),
}


@pytest.mark.parametrize("name", FILE_CONTENTS)
def test_format_variants_give_the_same_corpus(write_file, name):
    corpus = read_corpus(write_file(name, FILE_CONTENTS[name]))
    assert get_fields(corpus) == EXPECTED
    assert corpus.name == name.partition(".")[0]
    assert (corpus.counts != TextVectorizer().fit_transform(EXPECTED[2])).nnz == 0


@pytest.mark.parametrize("write", [build_csv, lambda table: build_csv(table, delimiter=";"), build_xlsx])
@pytest.mark.parametrize(
    "title",
    [
        [["Survey, wave 2"]],
        [["Survey", "", ""], []],
        [["Text"]],
        [["Survey"], ["Exported", "Monday"]],
        [["Survey", "by the team", "Monday"]],
    ],
)
def test_title_rows_are_skipped(write_file, write, title):
    table = [*title, HEADER, *BODY]
    path = (
        write_file("x.xlsx", build_xlsx(data=table))
        if write is build_xlsx
        else write_file("x.csv", write(table))
    )
    with pytest.warns(ReadingWarning, match=f"above the header: '{title[0][0]}"):
        assert get_fields(read_corpus(path)) == EXPECTED


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman", "utf-16-le"])
def test_other_encodings_must_be_explicit(write_file, encoding):
    path = write_file("x.csv", build_csv().encode(encoding))
    with pytest.raises(InputError, match=r"x.csv, line \d: not UTF-8.*--encoding"):
        read_corpus(path)
    assert get_fields(read_corpus(path, encoding=encoding)) == EXPECTED


@pytest.mark.parametrize("seed", range(40))
def test_random_texts_round_trip_through_csv(write_file, seed):
    rng = random.Random(seed)
    parts = ["word", "é", " ", " ", ",", ";", "\t", "|", '"', "\n", "text", "\\", "#"]
    texts = [f"cat{''.join(rng.choices(parts, k=12))}".strip() for _ in range(rng.randint(1, 9))]
    order = rng.sample(range(3), rng.randint(1, 3))
    order += [2] * (2 not in order)
    table = [HEADER, *([f"d{n}", "a", text] for n, text in enumerate(texts))]
    content = build_csv([[row[index] for index in order] for row in table], delimiter=",;\t"[seed % 3])
    assert read_corpus(write_file("x.csv", content)).texts == texts


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("x.tsv", 'label\ttext\na\t"Hi" she said\n', ['"Hi" she said']),
        ("x.csv", "text\ncats, dogs\nfish, chips\n", ["cats, dogs", "fish, chips"]),
        ("x.csv", "text\ncats; dogs, mice\nbirds\ntext\n", ["cats; dogs, mice", "birds", "text"]),
        ("x.csv", "kind,body\ntext,cats purr\nphoto,dogs bark\n", ["cats purr", "dogs bark"]),
        ("x.csv", "title,body\nCats,cats purr\n", ["cats purr"]),
        ("x.csv", "text,label\n" + "cat " * 100_000 + ",a\n", [("cat " * 100_000).strip()]),
        ("x.txt", "\ufeffcats, dogs\r\n\r\n NA \r\nfish\u2028chips", ["cats, dogs", "NA", "fish\u2028chips"]),
        ("x.txt.gz", '"cats\ndogs\n', ['"cats', "dogs"]),
        ("x.txt", "Thanks, comment\nbirds sing\n", ["Thanks, comment", "birds sing"]),
        ("x.txt", "2020 2021\nbirds sing\n", ["2020 2021", "birds sing"]),
        ("x.jsonl", '{"text": "cat \\ud83d"}\n{"text": null}\n{"id": 3}\n"dog"', ["cat ?", "", "", "dog"]),
        ("x.jsonl", '{"text": "cats"}\n{"Text": "dogs"}\n', ["cats", "dogs"]),
        (
            "x.xlsx",
            build_xlsx(a=[["text"], ["cats_x000D_\ndogs"], [12.0], ["#N/A"]]),
            ["cats\ndogs", "12", "#N/A"],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("x.") else "",
)
def test_parsing_edge_cases(write_file, name, content, texts):
    assert read_corpus(write_file(name, content)).texts == texts


def test_one_column_under_a_title(write_file):
    with pytest.warns(ReadingWarning, match="above the header"):
        corpus = read_corpus(write_file("x.csv", "Survey\n\nText\ncats, dogs\nfish, chips\n"))
    assert corpus.texts == ["cats, dogs", "fish, chips"]


def test_unbalanced_quotes_in_tsv_merge_no_rows(write_file):
    with pytest.warns(ReadingWarning, match="read as text"):
        corpus = read_corpus(write_file("x.tsv", 'label\ttext\na\t"Open cat\nb\tdog\nc\tshut"\n'))
    assert corpus.texts == ['"Open cat', "dog", 'shut"']


def test_formula_cell_gives_cached_result(write_file):
    def add_cached_result(xml):
        return re.sub(rb'<c r="A3">.*?</c>', b'<c r="A3" t="str"><f>UPPER(A2)</f><v>CATS</v></c>', xml)

    content = patch_sheet_xml(build_xlsx(a=[["text"], ["cats"], ["=UPPER(A2)"]]), add_cached_result)
    assert read_corpus(write_file("x.xlsx", content)).texts == ["cats", "CATS"]


def test_a_table_without_a_header_is_read_by_position(write_file):
    with pytest.warns(ReadingWarning, match="read as a document"):
        corpus = read_corpus(write_file("x.tsv", "ham\tsee you at noon\nspam\twin now\n"), 2, 1)
    assert get_fields(corpus) == (["1", "2"], ["ham", "spam"], ["see you at noon", "win now"])


def test_similar_labels_are_reported(write_file):
    with pytest.warns(ReadingWarning, match="'Pets', 'pets.'$"):
        read_corpus(write_file("x.csv", "label,text\nPets,cats\nfood,bread\npets.,dogs\n"))


def test_columns_by_name_or_position(write_file):
    path = write_file("x.csv", "Who,Main_Group,Q1,Q2\nann,x,cats purr,dogs bark\n,y,fish swim,birds sing\n")
    expected = (["ann", "2"], ["x", "y"], ["dogs bark", "birds sing"])
    assert get_fields(read_corpus(path, "q2", "main group", "WHO")) == expected
    with pytest.warns(ReadingWarning, match="'Q2', is read as the header"):
        assert get_fields(read_corpus(path, "4", 2, 1)) == expected
    assert get_fields(read_corpus(write_file("y.csv", build_csv()), None, "", "")) == (
        list("12345"),
        None,
        EXPECTED[2],
    )


def test_inferred_text_column_is_reported(write_file):
    with pytest.warns(ReadingWarning, match="taken from 'Speech'"):
        corpus = read_corpus(write_file("x.csv", "year,Speech\n2020,we shall build many more houses\n"))
    assert corpus.texts == ["we shall build many more houses"]


def test_missing_labels_and_repeated_headers_are_reported(write_file):
    with pytest.warns(ReadingWarning) as caught:
        corpus = read_corpus(write_file("x.csv", "text,label\ncats,a\ntext,label\ndogs\n"))
    assert get_fields(corpus) == (["1", "2"], ["a", "(no label)"], ["cats", "dogs"])
    assert [str(warning.message)[-3:] for warning in caught] == ["s 3", "'2'"]


def test_sheet_selection(write_file):
    path = write_file("x.xlsx", build_xlsx(Notes=[["about"]], Data=[HEADER, *BODY]))
    with pytest.warns(ReadingWarning, match="read the sheet 'Data' and skipped 'Notes'"):
        assert get_fields(read_corpus(path)) == EXPECTED
    path = write_file("x.xlsx", build_xlsx(Old=[HEADER, BODY[0]], New=[HEADER, *BODY]))
    with pytest.raises(InputError, match=r"--sheet.*'Old', 'New'"):
        read_corpus(path)
    assert get_fields(read_corpus(path, sheet="new")) == EXPECTED


def test_tokenizer_options(write_file):
    path = write_file("x.txt", "die Häuser 42\ndie Haus 42 Baum\n")
    options = {"language": "german", "stop_words": ["die"], "keep_numbers": True, "min_documents": 2}
    assert read_corpus(path, **options).terms == ["42", "haus"]


INVALID_INPUTS = [
    ("x.csv", "q1,q2\ncats purr,dogs bark\n", {}, "--text-column.*'q1', 'q2'"),
    ("x.csv", "a,the cat sat on the mat\nb,dogs bark all night long\n", {}, "has no header"),
    ("x.csv", "text,text\ncats,dogs\n", {"text_column": "text"}, "1 or 2"),
    ("x.csv", build_csv(), {"label_column": "genre"}, "no column 'genre'.*--label-column.*'id', 'label'"),
    ("x.csv", build_csv(), {"encoding": "klingon"}, "unknown encoding"),
    ("x.csv", build_csv(), {"sheet": "a"}, "for xlsx workbooks"),
    ("x.csv", "id,text\n1,cats\n2,dogs, mice\n3,fish\n", {}, "line 3: the header has 2 cells"),
    ("x.csv", "id,text\n1,cats, dogs\n2,dogs, mice\n", {}, "line 2: the header has 2 cells"),
    ("x.csv", "text,label,note\ncats,a,\ndogs, mice,b,\n", {}, "line 3: the header has 3 cells"),
    ("x.csv", "id,text\n1,cats\nand dogs\n3,fish\n", {}, "line 3: .*line break"),
    ("x.csv", 'id,text\n1,"cats\n2,dogs\n', {}, "line 2: a quoted cell"),
    ("x.csv", "", {}, "no documents"),
    ("x.csv", "id,text\n", {}, "only a header"),
    ("x.csv", "id,text\n1,\n", {}, "no documents with any text"),
    ("x.txt", "the and\n", {}, "no terms are left"),
    ("x.jsonl", '{"text": "cats"}\n{"text": "do', {}, "line 2: not JSON Lines"),
    ("x.jsonl", "[" * 100_000, {}, "line 1: not JSON Lines"),
    ("x.json", '[\n{"text": "cats"}\n{', {}, "line 3: not JSON Lines"),
    ("x.csv", "kind,words\ntext,the cats all purr\n", {"label_column": "words"}, "cannot detect"),
    ("x.xlsx", build_csv(), {}, "not a readable xlsx"),
    ("x.xlsx", build_xlsx(a=[HEADER, *BODY])[:900], {}, "not a readable xlsx"),
    ("x.xlsx", build_xlsx(a=[]), {}, "no documents"),
    ("x.xlsx", build_xlsx(a=[HEADER, *BODY]), {"sheet": "b"}, "unknown sheet"),
    (
        "x.xlsx",
        patch_sheet_xml(FILE_CONTENTS["clean.xlsx"], lambda xml: xml.replace(b'r="6"', b'r="999999999"')),
        {},
        "corrupt sheet",
    ),
    ("x.pdf", "%PDF-1.4", {}, "cannot read .pdf"),
    ("x.csv.GZ", "text\ncats\n", {}, "truncated gzip"),
    ("x.csv.GZ", gzip.compress(b"text\ncats\n")[:-5], {}, "truncated gzip"),
    ("x.mat", "1 1 1\n1 1\n", {"text_column": "text"}, "no text, label or name column"),
    ("x.mat", "1 1 1\n1 1\n", {"stem": False}, "do not apply"),
]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"), INVALID_INPUTS, ids=[row[3] for row in INVALID_INPUTS]
)
def test_errors_name_the_cause(write_file, name, content, options, message):
    with pytest.raises(InputError, match=message) as caught:
        read_corpus(write_file(name, content), **options)
    assert "\n" not in str(caught.value)


def test_missing_path(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_corpus(tmp_path / "x.csv")


@pytest.mark.parametrize("name", ["clean.csv", "tabs.tsv", "clean.jsonl", "clean.xlsx"])
def test_corrupt_file_is_read_or_rejected(write_file, name):
    rng = random.Random(0)
    for _ in range(100):
        data = bytearray(
            FILE_CONTENTS[name].encode() if isinstance(FILE_CONTENTS[name], str) else FILE_CONTENTS[name]
        )
        index = rng.randrange(len(data))
        data[index : index + rng.choice([0, 1, 9])] = rng.choice([b"", b'"', b",", b"\n", b"\t", b"\xff"])
        try:
            with warnings.catch_warnings(action="ignore"):
                corpus = read_corpus(write_file(name, bytes(data)))
        except InputError:
            continue
        assert len(corpus.texts) >= len(BODY) - 2


def test_cluto_files_plain_or_gzipped(write_file):
    write_file("x.mat.rclass", "a\nb\n")
    write_file("x.mat.clabel.gz", "cat\ndog\n")
    corpus = read_corpus(write_file("x.mat.gz", "2 2 1\n\n2 5\n"))
    assert (corpus.name, corpus.terms, *get_fields(corpus)) == (
        "x",
        ["cat", "dog"],
        ["1", "2"],
        ["a", "b"],
        None,
    )
    assert read_corpus(write_file("matrix", "2 2 1\n\n2 5\n")).counts.toarray().tolist() == [[0, 0], [0, 5]]


def test_directory_skips_and_reports_other_files(write_file, tmp_path):
    documents = {
        "food/1": "bread",
        "food/old/2.txt.gz": "soup",
        "pets/a.md": "\ufeffcats\r\n",
        "pets/b.TXT": "",
    }
    skipped = {
        ".git/HEAD": "ref",
        "food/.DS_Store": "x",
        "pets/a.md~": "cat",
        "pets/blob": b"\0\1",
        "x.png": "PNG",
    }
    for name, content in {**documents, **skipped}.items():
        write_file(f"notes/{name}", content)
    os.mkfifo(tmp_path / "notes/pipe")
    (tmp_path / "notes/pets/loop").symlink_to(tmp_path / "notes")
    with pytest.warns(ReadingWarning) as caught:
        corpus = read_corpus(tmp_path / "notes")
    assert get_fields(corpus) == (
        list(documents),
        ["food", "food", "pets", "pets"],
        ["bread", "soup", "cats", ""],
    )
    (warning,) = caught
    for name in (".git", *list(skipped)[1:], "pipe", "pets/loop"):
        assert repr(name) in str(warning.message)


@pytest.mark.parametrize(
    ("names", "labels"),
    [("a.txt b.txt", None), ("all/a.txt all/b.txt", None), ("all/x/a.txt all/y/b.txt", ["x", "y"])],
)
def test_labels_are_the_first_directories_that_differ(write_file, tmp_path, names, labels):
    for name in names.split():
        write_file(name, "cats")
    assert get_fields(read_corpus(tmp_path))[1] == labels


@pytest.mark.parametrize(("name", "encoding"), [("b.txt", "cp1252"), ("b", "cp1252"), ("b.txt", "utf-16-le")])
def test_a_text_in_another_encoding_is_not_skipped(write_file, tmp_path, name, encoding):
    write_file(name, "café".encode(encoding))
    with pytest.raises(InputError, match=rf"{name}, line 1: not UTF-8.*--encoding"):
        read_corpus(tmp_path)
    assert read_corpus(tmp_path, encoding=encoding).texts == ["café"]


def test_mixed_encodings_error_suggests_no_encoding_option(write_file, tmp_path):
    for name, encoding in {"a.txt": "cp1252", "b.txt": "utf-8", "c.txt": "utf-16-le"}.items():
        write_file(name, "café".encode(encoding))
    with pytest.raises(InputError, match=r"not 'a.txt', 'c.txt'; save as UTF-8$"):
        read_corpus(tmp_path)


def test_directory_without_texts_raises(write_file, tmp_path):
    write_file("table.csv", build_csv())
    with pytest.raises(InputError, match=r"no plain text files, only 'table.csv'"):
        read_corpus(tmp_path)


@pytest.mark.parametrize("name", ["x.txt.GZ", "x.mat.GZ", "x.xlsx"])
def test_excessive_compression_ratio_allocates_little_memory(write_file, name):
    if name == "x.xlsx":
        path = write_file(name, patch_sheet_xml(build_xlsx(a=[HEADER]), lambda xml: xml + b" " * 60_000_000))
    else:
        path = write_file(name, gzip.compress(b"1 1 1\n") + gzip.compress(b"1 " * 500_000) * 5000)
    tracemalloc.start()
    try:
        with pytest.raises(TooLargeError, match="limit"):
            read_corpus(path)
        assert tracemalloc.get_traced_memory()[1] < 80e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["clean.jsonl", "clean.xlsx", "clean.csv"])
@pytest.mark.parametrize(
    ("module", "limit"), [(file_io, "MAX_BYTES"), (file_io, "MAX_DOCUMENTS"), (table_parsers, "MAX_CELLS")]
)
def test_limits(write_file, monkeypatch, name, module, limit):
    monkeypatch.setattr(module, limit, 4)
    with pytest.raises(TooLargeError, match="exceeds the limit"):
        read_corpus(write_file(name, FILE_CONTENTS[name]))


def test_run_study_accepts_labelled_file(write_file, tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTCLUST_CACHE", str(tmp_path / "cache"))
    path = write_file("pets.csv", "label,text\na,cats purr\na,cats sleep\nb,dogs bark\nb,dogs run\n")
    scores = run_study([path], ["tf"], ["UPGMA"], ks=[2], n_jobs=1)
    assert scores[["corpus", "NMI"]].to_numpy().tolist() == [["pets", pytest.approx(1)]]
