"""TurboOCR. The settings are the arguments of OCR; it reads its tuning from the environment."""

from serve import Read, Settings, serve


def load(settings: Settings) -> Read:
    from turboocr_engine import OCR

    engine = OCR(allow_download=False, **settings)
    return lambda path, _: str(engine.read(path).text)


serve(load)
