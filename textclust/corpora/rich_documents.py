"""Extract the text of PDF, Word and HTML files, with the libraries of the `documents` extra."""

import io
import re
from pathlib import Path

from textclust.corpora import file_io

INSTALL_HINT = 'PDF, Word and HTML files need the documents extra: in a clone, pip install ".[documents]"'


def _extract_pdf(data: bytes, path: Path, encoding: str | None) -> str:
    import pypdfium2

    document = pypdfium2.PdfDocument(data)
    try:
        text = "\n".join(page.get_textpage().get_text_bounded() for page in document)
    finally:
        document.close()
    # PDFium replaces a hyphen at the end of a line, and the line break, with a marker.
    return re.sub("[\x02\ufffe]", "", text).replace("\r\n", "\n")


def _extract_docx(data: bytes, path: Path, encoding: str | None) -> str:
    import mammoth

    file_io.check_archive(data, path)
    # The raw text would join the words on each side of a line break, and omit footnotes.
    images = mammoth.images.img_element(lambda image: {})
    page = mammoth.convert_to_html(io.BytesIO(data), convert_image=images, include_embedded_style_map=False)
    return _extract_html(page.value.encode(), path, "utf-8")


def _extract_html(data: bytes, path: Path, encoding: str | None) -> str:
    from bs4 import BeautifulSoup
    from bs4.dammit import EncodingDetector

    encoding = EncodingDetector.find_declared_encoding(data, is_html=True) or encoding
    page = BeautifulSoup(f"<html>{file_io.decode_text(data, path, encoding)}", "html.parser")
    for element in page.select("nav, noscript, [hidden]"):
        element.extract()
    for element in page.find_all(re.compile("^(p|br|div|li|t[dh]|d[dt]|h[1-6]|title|pre|section|article)$")):
        element.insert(0, "\n")
        element.append("\n")
    return re.sub(r"\n\s+", "\n", page.get_text())


#: By suffix, the function that returns a file's text.
EXTRACTORS = {".pdf": _extract_pdf, ".docx": _extract_docx}
EXTRACTORS |= dict.fromkeys((".html", ".htm", ".xhtml"), _extract_html)
