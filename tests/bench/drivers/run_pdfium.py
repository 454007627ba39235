"""The least that gets text out of PDFium: no boxes, reading order, forms or checks.

Python adds six foreign calls to a page, a few microseconds beside PDFium's milliseconds.
"""

import ctypes
from ctypes import c_void_p
from pathlib import Path

from serve import Read, Settings, serve


def load(settings: Settings) -> Read:
    pdfium = ctypes.CDLL(settings["library"])
    for opener in (pdfium.FPDF_LoadMemDocument, pdfium.FPDF_LoadPage, pdfium.FPDFText_LoadPage):
        opener.restype = c_void_p
    pdfium.FPDF_InitLibrary()

    def read_page(document: c_void_p, index: int) -> str:
        page = c_void_p(pdfium.FPDF_LoadPage(document, index))
        text = c_void_p(pdfium.FPDFText_LoadPage(page))
        count = max(pdfium.FPDFText_CountChars(text), 0)
        buffer = ctypes.create_string_buffer(2 * count + 2)
        written = pdfium.FPDFText_GetText(text, 0, count, buffer)
        pdfium.FPDFText_ClosePage(text)
        pdfium.FPDF_ClosePage(page)
        return buffer.raw[: 2 * max(written - 1, 0)].decode("utf-16-le", "replace")

    def read(path: str, _: str) -> str:
        data = Path(path).read_bytes()
        document = c_void_p(pdfium.FPDF_LoadMemDocument(data, len(data), None))
        if not document:
            raise ValueError(f"PDFium's error {pdfium.FPDF_GetLastError()}")
        pages = [read_page(document, i) for i in range(pdfium.FPDF_GetPageCount(document))]
        pdfium.FPDF_CloseDocument(document)
        return "\n".join(pages)

    return read


serve(load)
