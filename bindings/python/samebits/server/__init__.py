"""A language model over HTTP, with OpenAI's routes and detmatmul's. `samebits serve` runs it."""

try:
    from ._app import create_app
except ModuleNotFoundError as error:
    if error.name not in ("fastapi", "pydantic", "starlette"):
        raise
    raise ImportError(f"samebits.server needs {error.name}, from the `server` extra") from error

__all__ = ["create_app"]
