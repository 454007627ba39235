"""liteparse. The settings are the arguments of LiteParse."""

from functools import cache

from serve import Read, Settings, serve


def load(settings: Settings) -> Read:
    from liteparse import LiteParse

    parser = cache(lambda language: LiteParse(ocr_language=language, quiet=True, **settings))
    return lambda path, language: str(parser(language).parse(path).text)


serve(load)
