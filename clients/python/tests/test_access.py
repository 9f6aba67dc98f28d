import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import plygrid

TOKEN = "a-token-for-the-tests"


@contextmanager
def answering(status, headers, body=b""):
    """A server for replies that a healthy coordinator never gives. It notes the paths asked for."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            paths.append(self.path)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", paths
        finally:
            server.shutdown()


def test_tls_and_a_token_come_from_arguments_or_the_environment(serve, tmp_path, monkeypatch):
    certificate, key = tmp_path / "server.crt", tmp_path / "server.key"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=plygrid"
    command += " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True)
    coordinator = serve("--tls-cert", certificate, "--tls-key", key, "--token", TOKEN)

    assert coordinator.client(token=TOKEN, tls_ca=certificate).position(nodes=1).final
    with pytest.raises(plygrid.UnreachableError, match="CERTIFICATE_VERIFY_FAILED"):
        coordinator.client(token=TOKEN).info()

    monkeypatch.setenv("PLYGRID_SERVER", coordinator.url)
    monkeypatch.setenv("PLYGRID_TOKEN", TOKEN)
    monkeypatch.setenv("PLYGRID_TLS_CA", str(certificate))
    assert plygrid.Client().info()["scope"] == "all"
    assert repr(plygrid.Client()) == f"Client('{coordinator.url}')"
    with pytest.raises(plygrid.AccessDeniedError):
        plygrid.Client(token="wrong").submit(b" " * 20_000_000)


def test_a_rate_limit_is_waited_out_if_patience_allows(serve, tmp_path):
    tokens = tmp_path / "tokens.toml"
    tokens.write_text(f'[slow]\ntoken = "{TOKEN}"\nscope = "jobs"\nrequests_per_minute = 60\n')
    coordinator = serve("--tokens", tokens)
    hasty = coordinator.client(token=TOKEN, patience=0)
    patient = coordinator.client(token=TOKEN)
    with pytest.raises(plygrid.BusyError):
        for _ in range(1000):
            hasty.info()
    assert patient.info()["scope"] == "jobs"


def test_retry_after_is_the_least_wait():
    with answering(429, {"Retry-After": "1"}, b'{"error": "too many"}') as (url, paths):
        started = time.monotonic()
        with pytest.raises(plygrid.BusyError, match="too many"):
            plygrid.Client(url, patience=1.9).position()
    assert time.monotonic() - started >= 1
    assert len(paths) == 2


def test_the_token_follows_no_redirect():
    with answering(307, {"Location": "/elsewhere"}) as (url, paths):
        with pytest.raises(plygrid.ServerError, match="redirects to /elsewhere"):
            plygrid.Client(f"{url}/grid", token=TOKEN).position()
    assert paths == ["/grid/api/position/stream"]


def test_a_malformed_token_is_not_quoted():
    with pytest.raises(ValueError, match="^token: expected printable ASCII$"):
        plygrid.Client(token="one\ntwo")


def test_a_last_line_with_an_error_is_raised():
    with answering(200, {}, b' {"error": "the engine crashed"}\n') as (url, _):
        with pytest.raises(plygrid.ServerError, match="^the engine crashed$"):
            plygrid.Client(url).position()


def test_a_reply_that_a_proxy_ends_early_is_not_taken_for_whole():
    with answering(200, {}) as (url, _):
        with pytest.raises(plygrid.UnreachableError, match="ended early"):
            plygrid.Client(url, patience=0).positions([{}])
