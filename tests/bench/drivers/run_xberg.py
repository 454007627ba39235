"""xberg. The settings are an ExtractionConfig."""

import asyncio
import json

from serve import Read, Settings, serve


def load(settings: Settings) -> Read:
    # The public function wraps this module's, and converts the settings anew for each file.
    from xberg import _xberg as xberg

    config = xberg.ExtractionConfig.from_json(json.dumps(settings))
    loop = asyncio.new_event_loop()

    async def read(path: str) -> str:
        found = await xberg.extract(input=xberg.ExtractInput.from_uri(path), config=config)
        return str(found.results[0].content)

    return lambda path, _: loop.run_until_complete(read(path))


serve(load)
