"""Tesseract through its C API, which loads a language once. Its command would for each page."""

import ctypes
import os
from ctypes import c_void_p
from functools import cache

from serve import Read, Settings, serve

# The command's default. The API's takes a page for one block of text.
AUTOMATIC_LAYOUT = 3


def load(settings: Settings) -> Read:
    library = ctypes.CDLL(settings["library"])
    for maker in (library.TessBaseAPICreate, library.pixRead, library.TessBaseAPIGetUTF8Text):
        maker.restype = c_void_p

    @cache
    def engine(language: str) -> c_void_p:
        api = c_void_p(library.TessBaseAPICreate())
        if library.TessBaseAPIInit3(api, os.fsencode(settings["data"]), language.encode()):
            raise ValueError(f"no data for {language}")
        library.TessBaseAPISetPageSegMode(api, AUTOMATIC_LAYOUT)
        for name, value in settings.get("variables", {}).items():
            if not library.TessBaseAPISetVariable(api, name.encode(), value.encode()):
                raise ValueError(f"no variable {name}")
        return api

    def read(path: str, language: str) -> str:
        picture = c_void_p(library.pixRead(os.fsencode(path)))
        if not picture:
            raise ValueError("not a picture")
        library.TessBaseAPISetImage2(engine(language), picture)
        found = c_void_p(library.TessBaseAPIGetUTF8Text(engine(language)))
        text = ctypes.string_at(found).decode() if found else ""
        library.TessDeleteText(found)
        library.pixDestroy(ctypes.byref(picture))
        return text

    return read


serve(load)
