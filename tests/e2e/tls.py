"""What the tests with a TLS proxy share."""

import socket


def make_certificate(world):
    """Writes site.pem and site.key for 127.0.0.1 into the home. Returns the file of their authority."""
    key = ["-newkey", "rsa:2048", "-nodes", "-x509", "-days", "1"]
    world.run("openssl", "req", *key, "-subj", "/CN=Test CA", "-keyout", "../ca.key", "-out", "../ca.pem")
    signed = ["-CA", "../ca.pem", "-CAkey", "../ca.key", "-keyout", "../site.key", "-out", "../site.pem"]
    names = ["-subj", "/CN=site", "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:false"]
    world.run("openssl", "req", *key, *signed, *names)
    return world.home / "ca.pem"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
