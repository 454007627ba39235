"""rapidocr and rapidocrlite, which share an import name. The settings are RapidOCR's params."""

from serve import Read, Settings, serve


def load(settings: Settings) -> Read:
    from rapidocr import EngineType, RapidOCR

    for name, value in settings.items():
        if name.endswith(".engine_type"):
            settings[name] = EngineType(value)
    engine = RapidOCR(params=settings)
    # A page without text gives a result of another type.
    return lambda path, _: "\n".join(getattr(engine(path), "txts", None) or ())


serve(load)
