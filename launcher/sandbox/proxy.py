"""The only way out: a proxy that connects to what the user has opened, and to nothing else."""

import http.client
import socket
import threading
from base64 import b64encode
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from launcher.sandbox.serving import serving

LOOPBACK = "localhost,127.0.0.1,::1"


@dataclass(frozen=True)
class Hosts:
    """Names such as `example.com`, `*.example.com` or `example.com:443`."""

    allowed: Sequence[str]
    denied: Sequence[str]

    def admit(self, host: str, port: int) -> bool:
        host = host.lower().removesuffix(".")

        def named(patterns: Sequence[str]) -> bool:
            return any(fnmatchcase(name, p.lower()) for p in patterns for name in (host, f"{host}:{port}"))

        plain = host.isascii() and host.replace(".", "").replace("-", "").replace("_", "").isalnum()
        return plain and named(self.allowed) and not named(self.denied)

    def admit_url(self, url: str) -> bool:
        parts = urlsplit(url)
        # Parsers disagree on where the host starts after a backslash or a user name.
        return "@" not in parts.netloc and self.admit(parts.hostname or "", parts.port or 443)


def proxy(hosts: Hosts, address: Path | None = None) -> AbstractContextManager[socket.socket]:
    return serving(lambda connection: _Handler(connection, ("", 0), hosts), address)  # type: ignore[arg-type]


class _Handler(BaseHTTPRequestHandler):
    server: Hosts  # type: ignore[assignment]
    rbufsize = 0  # what follows the head is passed on from the socket itself

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_CONNECT(self) -> None:
        if upstream := self._open(f"//{self.path}"):
            self.wfile.write(b"HTTP/1.0 200 Connected\r\n\r\n")
            _splice(self.connection, upstream)

    def do_GET(self) -> None:
        if upstream := self._open(self.path):
            target = urlsplit(self.path)._replace(scheme="", netloc="").geturl() or "/"
            head = [f"{self.command} {target} {self.request_version}", "Connection: close"]
            head += [
                f"{name}: {value}"
                for name, value in self.headers.items()
                if not name.lower().startswith(("proxy-", "connection"))
            ]
            upstream.sendall("\r\n".join([*head, "", ""]).encode("latin-1"))
            _splice(self.connection, upstream)

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

    def _open(self, url: str) -> socket.socket | None:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port or 80
        if not self.server.admit(host, port):
            self.send_error(403, "Not opened under [sandbox] in launch.toml")
            return None
        try:
            return _connect(host, port)
        except (OSError, http.client.HTTPException) as error:
            self.send_error(502, explain=str(error))
            return None


def _connect(host: str, port: int) -> socket.socket:
    """Connect as the user would: through their own proxy, if they have one."""
    outer = getproxies().get("https")
    if outer and host not in LOOPBACK.split(",") and not proxy_bypass(host):
        theirs = urlsplit(outer if "://" in outer else f"//{outer}")
        sign_in = b64encode(unquote(f"{theirs.username}:{theirs.password or ''}").encode()).decode()
        connection = http.client.HTTPConnection(theirs.hostname or "", theirs.port, timeout=30)
        connection.set_tunnel(
            host, port, {"Proxy-Authorization": f"Basic {sign_in}"} if theirs.username else {}
        )
    else:
        connection = http.client.HTTPConnection(host, port, timeout=30)
    connection.connect()
    upstream: socket.socket = connection.sock
    upstream.settimeout(None)
    return upstream


def _splice(inside: socket.socket, upstream: socket.socket) -> None:
    with upstream:
        sending = threading.Thread(target=_copy, args=(inside, upstream), daemon=True)
        sending.start()
        _copy(upstream, inside)
        sending.join()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
