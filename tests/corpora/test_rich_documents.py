import io
import sys
import zipfile

import matplotlib
import pytest
from matplotlib.figure import Figure

from textclust import InputError, read_corpus
from textclust.corpora.file_io import ReadingWarning

pytestmark = pytest.mark.filterwarnings("error::textclust.corpora.file_io.ReadingWarning")


def build_pdf(text):
    figure, file = Figure(), io.BytesIO()
    figure.text(0.1, 0.5, text)
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(file, format="pdf")
    return file.getvalue()


def build_docx(body):
    file, namespace = io.BytesIO(), "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(file, "w") as archive:
        xml = f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", xml)
    return file.getvalue()


FILES = {
    "a.pdf": build_pdf("café hos-\npital"),
    "b.DOCX": build_docx(
        "<w:p><w:r><w:t>ca</w:t></w:r><w:r><w:t>fé</w:t><w:br/><w:t>menu</w:t></w:r>"
        "<w:del><w:r><w:delText>deleted</w:delText></w:r></w:del></w:p>"
        "<w:tbl><w:tr><w:tc><w:p><w:r><w:t>cell</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"
    ),
    "c.html": b'<meta charset="windows-1252"><style>p {}</style><nav>home</nav><p>c<b>af\xe9</b><p>open',
}


@pytest.fixture
def directory(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


def test_each_format_gives_its_text(directory):
    corpus = read_corpus(directory, language="english")
    assert corpus.documents == list(FILES)
    terms = [{corpus.terms[column] for column in row.nonzero()[0]} for row in corpus.counts.toarray()]
    assert terms == [{"café", "hospital"}, {"café", "menu", "cell"}, {"café", "open"}]


@pytest.mark.parametrize(
    ("name", "content", "message", "document_count"),
    [
        ("d.pdf", b"%PDF-1.4", "'d.pdf': corrupt or encrypted", 3),
        ("d.docx", b"text", "'d.docx': corrupt or encrypted", 3),
        ("d.pdf", build_pdf(""), "needs OCR", 4),
        ("report.html", b'<meta name="generator" content="textclust">', "not a document: 'report.html'", 3),
    ],
    ids=["pdf", "docx", "scan", "report"],
)
def test_unreadable_file_is_reported(directory, name, content, message, document_count):
    (directory / name).write_bytes(content)
    with pytest.warns(ReadingWarning, match=message):
        assert len(read_corpus(directory).texts) == document_count


def test_missing_extra_gives_the_install_command(directory, monkeypatch):
    for module in ("pypdfium2", "mammoth", "bs4"):
        monkeypatch.setitem(sys.modules, module, None)
    message = r"'a.pdf', 'b.DOCX', 'c.html'.*pip install \"\.\[documents\]\""
    with pytest.raises(InputError, match=message):
        read_corpus(directory)
    (directory / "d.txt").write_text("cats")
    with pytest.warns(ReadingWarning, match=message):
        assert read_corpus(directory).texts == ["cats"]
