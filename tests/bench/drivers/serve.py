"""The protocol of every driver.

The one argument is the peer's settings, in JSON. A request is the line "ID LANGUAGE PATH".
Its reply is the line "ID ok SIZE" or "ID failed SIZE", then SIZE bytes of text or of the cause.
Replies go to descriptor 3, because native libraries print to stdout.
"""

import json
import os
import sys
from collections.abc import Callable
from typing import Any

Settings = dict[str, Any]
Read = Callable[[str, str], str]


def serve(load: Callable[[Settings], Read]) -> None:
    """Answer requests with the function of a path and a language that load returns."""
    # Libraries size their thread pools by the cores that they may use, so this comes first.
    if core := os.environ.get("BENCH_CORE"):
        os.sched_setaffinity(0, {sorted(os.sched_getaffinity(0))[int(core)]})
    read = load(json.loads(sys.argv[1]))
    replies = os.fdopen(3, "wb")
    for line in sys.stdin:
        number, language, path = line.rstrip("\n").split(" ", 2)
        try:
            outcome, text = "ok", read(path, language)
        except Exception as error:  # noqa: BLE001 - each peer has errors of its own
            outcome, text = "failed", repr(error)
        payload = text.encode(errors="replace")
        replies.write(f"{number} {outcome} {len(payload)}\n".encode() + payload)
        replies.flush()
