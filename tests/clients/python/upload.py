"""Uploads a file over gRPC, waits, and prints its text. Usage: upload.py FILE"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import grpc
from docmesh.v1.api_pb2 import GetResultRequest, UploadRequest, WatchTaskRequest
from docmesh.v1.api_pb2_grpc import TaskServiceStub

PIECE_BYTES = 1 << 20


def connect(url: str) -> grpc.Channel:
    address = urlsplit(url)
    # A long document's result passes gRPC's default of 4 MB.
    options = [("grpc.max_receive_message_length", -1)]
    if address.scheme == "https":
        return grpc.secure_channel(address.netloc, grpc.ssl_channel_credentials(), options)
    return grpc.insecure_channel(address.netloc, options)


def pieces(path: Path) -> Iterator[UploadRequest]:
    # With its size stated, a file that breaks off is refused.
    yield UploadRequest(file_name=path.name, file_size=path.stat().st_size)
    with path.open("rb") as file:
        while data := file.read(PIECE_BYTES):
            yield UploadRequest(data=data)


def main(path: Path) -> None:
    token = (("authorization", "Bearer " + os.environ["DOCMESH_TOKEN"]),)
    with connect(os.environ["DOCMESH_URL"]) as channel:
        tasks = TaskServiceStub(channel)
        task_id = tasks.Upload(pieces(path), metadata=token).task_id
        for change in tasks.WatchTask(WatchTaskRequest(task_id=task_id), metadata=token):
            print(task_id, change.task.status, file=sys.stderr)
        result = tasks.GetResult(GetResultRequest(task_id=task_id), metadata=token).result
    if result.status != "SUCCESS":
        sys.exit(f"{result.status} {result.error.code}: {result.error.message}")
    print(result.text)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(strict=True))
