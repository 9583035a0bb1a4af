import openpyxl
import pandas as pd
import pytest

from textclust import InputError, read_corpus

pytestmark = pytest.mark.filterwarnings("ignore::textclust.corpora.file_io.ReadingWarning")
TEXTS = ["cats purr", "dogs bark"]


@pytest.fixture
def read_text(tmp_path):
    def read_text(name, content, **options):
        (tmp_path / name).write_bytes(content.encode())
        return read_corpus(tmp_path / name, **options)

    return read_text


@pytest.fixture
def read_sheet(tmp_path):
    def read_sheet(rows, edit=lambda sheet: None, **options):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        edit(workbook.active)
        workbook.save(tmp_path / "x.xlsx")
        return read_corpus(tmp_path / "x.xlsx", **options)

    return read_sheet


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("text\ncats\n\ndogs\n\n\n", ["cats", "", "dogs"]),
        ('text\n""\ncats\n""\n', ["", "cats", ""]),
        ("text\r\r\ncats\r\r\ndogs\r\r\n", ["cats", "dogs"]),
        ("score,text\n1,cats\n,\n2,dogs\n,\n", ["cats", "", "dogs"]),
        ("score,text\n1,cats\n\n2,dogs\n", ["cats", "dogs"]),
        (
            "Your view\nGood, but fast\nSlow\nDull, long, late\n",
            ["Good, but fast", "Slow", "Dull, long, late"],
        ),
        ("The labs were very good\nSlow\n", ["The labs were very good", "Slow"]),
        ('"label","text"\n"1","a","cats, purr"\n"2","b","dogs"\n', ["cats, purr", "dogs"]),
        ("Respondent ID,Any comments?\n,Open-Ended Response\n1,cats purr loudly\n", ["cats purr loudly"]),
        (
            "id,full name,remark\n1,Alexandra Montgomery,slow\n2,Bartholomew Fitzgerald,dull\n",
            ["slow", "dull"],
        ),
    ],
)
def test_rows_line_up(read_text, content, texts):
    assert read_text("x.csv", content).texts == texts


def test_lines_are_named_by_line_number(read_text):
    assert read_text("x.txt", "cats\n\ndogs\n").documents == ["1", "3"]


@pytest.mark.parametrize("header", ["name,text", "id,text"])
def test_personal_column_names_documents_only_on_request(read_text, header):
    content = f"{header}\nann@example.org,cats\nbo@example.org,dogs\n"
    assert read_text("x.csv", content).documents == ["1", "2"]
    assert read_text("x.csv", content, name_column=1).documents == ["ann@example.org", "bo@example.org"]


@pytest.mark.parametrize(
    "columns", ["subject,body", "Subject, body", ["subject", "body"], "2,3", (2, "body")]
)
def test_several_text_columns(read_text, columns):
    corpus = read_text("x.csv", "id,subject,body\n1,cats,purr\n2,,bark\n", text_column=columns)
    assert [text.split() for text in corpus.texts] == [["cats", "purr"], ["bark"]]


def test_comma_in_a_column_name(read_text):
    assert read_text("x.csv", 'a,b,"a,b"\ncat,dog,owl\n', text_column="a,b").texts == ["owl"]
    with pytest.raises(InputError, match="no column 'c'"):
        read_text("x.csv", "a,b\ncat,dog\n", text_column="a,c")


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("orient", ["columns", "records", "index", "split", "table"])
def test_json_from_pandas(read_text, orient, indent):
    table = pd.DataFrame({"text": TEXTS, "label": ["a", "b"]})
    corpus = read_text("x.json", table.to_json(orient=orient, indent=indent))
    assert (corpus.texts, corpus.labels.tolist()) == (TEXTS, ["a", "b"])


@pytest.mark.parametrize(
    "content",
    [
        '{"text": ["cats purr", "dogs bark"]}',
        '{"total": 2, "items": [{"text": "cats purr"}, {"text": "dogs bark"}]}',
        '{"first": {"text": "cats purr"}, "second": {"text": "dogs bark"}}',
    ],
)
def test_json_wrappers(read_text, content):
    assert read_text("x.json", content).texts == TEXTS


def test_blank_and_hidden_rows_of_a_sheet_keep_their_position(read_sheet):
    def hide_row(sheet):
        sheet.row_dimensions[4].hidden = True

    corpus = read_sheet([["text"], ["cats"], [], ["secret"], ["dogs"], [None]], hide_row)
    assert corpus.texts == ["cats", "", "", "dogs"]


def test_hidden_column_is_read_only_on_request(read_sheet):
    def hide_column(sheet):
        sheet.column_dimensions["A"].hidden = True

    rows = [["text", "comment"], ["a secret remark", "cats purr"]]
    assert read_sheet(rows, hide_column).texts == ["cats purr"]
    assert read_sheet(rows, hide_column, text_column="text").texts == ["a secret remark"]


@pytest.mark.parametrize(
    ("number_format", "expected"),
    [("000", "1207"), (r"000\-000", "001-207"), ('"INV-"00000', "INV-01207"), ("#,##0", "1207")],
)
def test_identifiers_follow_their_number_format(read_sheet, number_format, expected):
    def set_format(sheet):
        sheet["A2"].number_format = number_format

    assert read_sheet([["id", "text"], [1207, "cats"]], set_format).documents == [expected]
