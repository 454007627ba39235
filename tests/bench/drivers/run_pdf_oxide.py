"""pdf-oxide. The settings are arguments of extract_text."""

from serve import Read, Settings, serve


def load(settings: Settings) -> Read:
    from pdf_oxide import PdfDocument

    def read(path: str, _: str) -> str:
        document = PdfDocument(path)
        pages = range(document.page_count())
        return "\n".join(document.extract_text(page, **settings) for page in pages)

    return read


serve(load)
