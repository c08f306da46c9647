"""A server behind a proxy that speaks TLS, reached directly and through a forward proxy."""

import socket
import socketserver
import subprocess
import threading
from contextlib import suppress

import pytest

from conftest import eventually
from tls import free_port, is_listening, make_certificate

UNTRUSTED = "its certificate is not trusted"


@pytest.fixture
def tls_port(world):
    """The port of a TLS front whose certificate, for 127.0.0.1, is signed by ca.pem in the home."""
    make_certificate(world)
    port = free_port()

    with world.listening("serve", "--listen", "127.0.0.1:0") as server:
        front = f"OPENSSL-LISTEN:{port},bind=127.0.0.1,fork,cert=site.pem,key=site.key,verify=0"
        with subprocess.Popen(["socat", front, server.replace("http://", "TCP:")], cwd=world.home) as proxy:
            try:
                eventually(lambda: is_listening(port), True)
                yield port
            finally:
                proxy.terminate()


def pipe(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


@pytest.fixture
def forward_proxy(tls_port):
    """An HTTP proxy's URL, and the request lines that it has seen. It connects only to the TLS front."""
    seen = []

    class Tunnel(socketserver.StreamRequestHandler):
        def handle(self):
            seen.append(self.rfile.readline().decode().strip())
            while self.rfile.readline().strip():
                pass
            with socket.create_connection(("127.0.0.1", tls_port)) as upstream:
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                threading.Thread(target=pipe, args=(self.connection, upstream), daemon=True).start()
                pipe(upstream, self.connection)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_address[1]}", seen
        proxy.shutdown()


def log_in(world, port, **options):
    token = world.run("workban", "token", "create", "dev").split()[0]
    return world.run("workban", "login", f"https://127.0.0.1:{port}", "--token-stdin", stdin=token, **options)


def test_a_certificate_counts_once_ssl_cert_file_names_its_authority(world, tls_port):
    refusal = log_in(world, tls_port, status=2)
    assert UNTRUSTED in refusal
    assert "SSL_CERT_FILE" in refusal

    assert "Logged in" in log_in(world, tls_port, SSL_CERT_FILE=str(world.home / "ca.pem"))


def test_https_proxy_is_used_unless_no_proxy_names_the_host(world, tls_port, forward_proxy):
    url, seen = forward_proxy
    env = {"HTTPS_PROXY": url, "SSL_CERT_FILE": str(world.home / "ca.pem")}

    assert "Logged in" in log_in(world, tls_port, **env)
    assert "Logged in" in log_in(world, tls_port, NO_PROXY="board.example,127.0.0.1", **env)
    assert seen == [f"CONNECT 127.0.0.1:{tls_port} HTTP/1.1"]

    assert UNTRUSTED in log_in(world, tls_port, status=2, HTTPS_PROXY=url)
