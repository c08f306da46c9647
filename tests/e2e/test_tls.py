"""A server behind a proxy that speaks TLS."""

import socket
import subprocess

from conftest import eventually


def test_the_systems_certificates_decide(world):
    key = ["-newkey", "rsa:2048", "-nodes", "-x509", "-days", "1"]
    world.run("openssl", "req", *key, "-subj", "/CN=Test CA", "-keyout", "../ca.key", "-out", "../ca.pem")
    signed = ["-CA", "../ca.pem", "-CAkey", "../ca.key", "-keyout", "../site.key", "-out", "../site.pem"]
    names = ["-subj", "/CN=site", "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:false"]
    world.run("openssl", "req", *key, *signed, *names)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = world.run("workban", "token", "create", "dev")
    login = ["workban", "login", f"https://127.0.0.1:{port}", "--token-stdin"]
    with world.listening("serve", "--listen", "127.0.0.1:0") as server:
        front = f"OPENSSL-LISTEN:{port},bind=127.0.0.1,fork,cert=site.pem,key=site.key,verify=0"
        with subprocess.Popen(["socat", front, server.replace("http://", "TCP:")], cwd=world.home) as proxy:
            try:
                eventually(lambda: "invalid peer certificate" in world.run(*login, stdin=token, status=2), True)
                assert "Logged in" in world.run(*login, stdin=token, SSL_CERT_FILE=str(world.home / "ca.pem"))
            finally:
                proxy.terminate()
