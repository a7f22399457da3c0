"""What `samebits serve` becomes. `python -m samebits.server` takes the same options."""

import argparse
import contextlib
import ipaddress
import json
import os
import socket
import sys

import uvicorn

from .. import llm
from . import create_app
from ._service import Limits

_GRACE = 5  # seconds for running requests to finish, once the server is told to stop


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("samebits serve", allow_abbrev=False)
    parser.add_argument("model", help="a Hugging Face folder, or a name in its cache")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--api-key", default=os.environ.get("SAMEBITS_API_KEY"))
    parser.add_argument("--name")
    for name, default in vars(Limits()).items():
        parser.add_argument("--" + name.replace("_", "-"), type=int, default=default)
    parser.add_argument("--json", action="store_true")
    return parser.parse_args()


def _bind(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise ValueError(f"--port is {port}, but must be from 0 to 65535")
    try:
        found = socket.getaddrinfo(host, port, 0, socket.SOCK_STREAM)
        family, kind, protocol, _, address = found[0]
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError as error:
        raise OSError(f"can't listen on {host}, port {port}: {error.strerror}") from None
    return listener


def _announce(listener: socket.socket, name: str, options: argparse.Namespace) -> None:
    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    if options.api_key is None and not ipaddress.ip_address(host).is_loopback:
        print(f"samebits: anyone who reaches {url} can use it; see --api-key", file=sys.stderr)
    line = json.dumps({"model": name, "url": url}) if options.json else f"Serving {name} at {url}"
    print(line, flush=True)


def _serve(options: argparse.Namespace) -> None:
    limits = Limits(options.batch, options.queue, options.max_tokens, options.max_body)
    with _bind(options.host, options.port) as listener:
        model = llm.load(options.model)
        app = create_app(model, name=options.name, api_key=options.api_key, **vars(limits))
        listener.listen(socket.SOMAXCONN)
        _announce(listener, options.name or model.name, options)
        config = uvicorn.Config(
            app, log_level="warning", ws="none", timeout_graceful_shutdown=_GRACE
        )
        uvicorn.Server(config).run([listener])


def main() -> int:
    try:
        with contextlib.suppress(KeyboardInterrupt):
            _serve(_arguments())
    except (MemoryError, OSError, RuntimeError, ValueError) as error:
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(error))
        print(f"samebits: {shown}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
