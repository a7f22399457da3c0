"""A real server on loopback, in a thread of this process."""

import contextlib
import socket
import threading
import time

import httpx
import openai
import uvicorn

from samebits.server import create_app


class Served(contextlib.ExitStack):
    """Closes its clients on leaving."""

    def __init__(self, port):
        super().__init__()
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False, verify=False)
        self.enter_context(self.http)

    def client(self, key="none"):
        transport = self.enter_context(openai.DefaultHttpxClient(trust_env=False, verify=False))
        return openai.OpenAI(
            base_url=f"{self.url}/v1", api_key=key, max_retries=0, http_client=transport
        )

    def wait_for(self, running, waiting):
        deadline = time.monotonic() + 30
        while [(now := self.http.get("/").json())["running"], now["waiting"]] != [running, waiting]:
            assert time.monotonic() < deadline, now
            time.sleep(0.002)


@contextlib.contextmanager
def serve(model, **options):
    config = uvicorn.Config(create_app(model, name="tiny", **options), log_config=None, ws="none")
    server = uvicorn.Server(config)
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen(256)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with Served(listener.getsockname()[1]) as served:
                yield served
        finally:
            server.should_exit = True
            thread.join()
