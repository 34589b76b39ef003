"""What our routes take and give."""

import msgspec
from fastapi import Request, Response

from annotations.errors import ConflictError, InputError, cause_of


async def read_body(request: Request, limit: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise InputError(f"what was sent is larger than the limit of {limit // 1024} kB")
    return bytes(body)


def as_json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def refusal(_: Request, error: Exception) -> Response:
    # A full disk is the server's trouble: the browser keeps the edit and tries again.
    status = 409 if isinstance(error, ConflictError) else 503 if isinstance(error, OSError) else 422
    return as_json({"error": cause_of(error)}, status)
