import socket
from urllib.parse import urlsplit

import pytest

from tests.studio.serving import block, client_of, save
from vcod.errors import VcodError
from vcod.studio.app import MAX_REQUEST_BYTES
from vcod.studio.routes.uploads import MAX_UPLOAD_BYTES
from vcod.studio.server import Studio


def test_by_default_it_is_on_loopback_and_answers_only_to_its_own_names(studio, client):
    assert studio.url.startswith("http://127.0.0.1:") and "token" not in studio.url
    for host in ("localhost", "localhost:9000", "127.0.0.1:1", "[::1]:8765", "LOCALHOST:1"):
        assert client.get("/api/clips", headers={"host": host}).status_code == 200
    for host in ("example.test", "localhost.example.test:80", "192.0.2.1", "", "example.test:1@localhost"):
        assert client.get("/api/clips", headers={"host": host}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://example.test"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_other_sites_can_neither_read_nor_change_anything(studio, client, headers):
    client.headers.update(headers)
    assert client.get("/api/frames/1/picture").status_code == 403
    assert save(client, 1, block(5)).status_code == 403
    assert not studio.project.labels_on(1)


def test_a_link_from_another_site_opens_the_front_page(client):
    response = client.get("/", headers={"sec-fetch-site": "cross-site"})
    assert response.status_code == 200
    assert "default-src 'none'" in response.headers["content-security-policy"]
    assert "unsafe" not in response.headers["content-security-policy"]


@pytest.mark.parametrize("options", [{"host": "0.0.0.0"}, {"allowed_hosts": ["lab.test"]}])
def test_a_studio_that_others_can_reach_needs_its_token(project, options):
    with Studio(project, port=0, **options) as studio:
        address = urlsplit(studio.url)
        token = address.query.removeprefix("token=")
        assert len(token) >= 32
        with client_of(f"http://127.0.0.1:{address.port}") as client:
            for path in ("/", "/main.js", "/api/clips", "/api/frames/1/picture", "/?token=wröng", "/?token="):
                assert client.get(path).status_code == 401
            assert client.get("/api/clips", headers={"authorization": f"Bearer {token}"}).status_code == 200
            entry = client.get(f"/?token={token}")
            assert entry.headers["location"] == "/" and "HttpOnly" in entry.headers["set-cookie"]
            assert client.get("/api/clips").status_code == 200
            assert client.get("/api/clips", headers={"host": "example.test"}).status_code == 403


def test_a_weak_token_or_an_empty_host_is_refused(project):
    with pytest.raises(VcodError, match="at least 16 characters"):
        Studio(project, port=0, token="secret")
    with pytest.raises(VcodError, match="host is empty"):
        Studio(project, port=0, host="")


@pytest.mark.unix
def test_nothing_is_served_but_the_pages_and_the_project(studio, client, tmp_path):
    paths = [
        "/docs",
        "/redoc",
        "/openapi.json",
        "/%2e%2e/app.py",
        "/vcod-project.sqlite",
        "/api/exports/%2e%2e",
    ]
    assert [client.get(path).status_code for path in paths] == [404] * len(paths)
    (tmp_path / "private.png").write_text("private")
    frame = studio.project.path_of(studio.project.frame(1))
    frame.unlink()
    frame.symlink_to(tmp_path / "private.png")
    (studio.project.folder / "exports").symlink_to(tmp_path)
    for path in ("/api/frames/1/picture", "/api/exports/walk"):
        assert client.get(path).status_code == 400


@pytest.mark.parametrize(
    ("path", "length", "statuses"),
    [
        ("/api/frames/1/labels/1", MAX_REQUEST_BYTES + 1, ["413"]),
        ("/api/uploads/abcdefgh?name=a.mp4", MAX_UPLOAD_BYTES + 1, ["413", "507"]),
    ],
)
def test_a_request_beyond_the_limit_is_refused_before_its_body_is_sent(studio, path, length, statuses):
    with socket.create_connection(("127.0.0.1", urlsplit(studio.url).port), timeout=10) as connection:
        connection.sendall(
            f"PUT {path} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {length}\r\n\r\n".encode()
        )
        assert connection.recv(100).decode().split()[1] in statuses
