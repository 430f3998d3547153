"""Whatever a request holds, the server says what is wrong with it, and keeps what it had."""

import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.annotation.following import Copier
from tests.project.building import contents
from tests.studio.serving import block, client_of, make_project, save
from vcod.annotation import Proposer, Tracker
from vcod.masks import encode_rle
from vcod.project.text import MAX_ATTRIBUTES, MAX_COMMENT_CHARACTERS, MAX_NAME_CHARACTERS
from vcod.studio.app import ROUTES
from vcod.studio.routes.labels import Absence, Verdict
from vcod.studio.server import Studio
from vcod.tracking import Segmenter

RLE = encode_rle(block(5))
VIEW = [0, 0, 160, 96]
# A good request for each route, as its parameters and its body. The test spoils one part.
GOOD = {
    "GET /project": ({}, None),
    "GET /clips": ({}, None),
    "GET /pulse": ({"clip": 1, "frame": 1}, None),
    "DELETE /jobs/{job_id}": ({}, None),
    "GET /clips/{clip_id}": ({"schedule": "paper", "since": 1}, None),
    "PATCH /clips/{clip_id}": ({}, {"name": "walk", "assignee": "Bo", "attributes": {"scene": "field"}}),
    "DELETE /clips/{clip_id}": ({}, None),
    "POST /clips/{clip_id}/merge": ({}, None),
    "POST /frames/{frame_id}/split": ({}, None),
    "POST /exclusions": ({}, {"first_frame_id": 2, "last_frame_id": 3, "excluded": True}),
    "POST /clips/{clip_id}/objects": ({}, None),
    "PATCH /clips/{clip_id}/objects/{object_id}": ({}, {"category": "crab"}),
    "DELETE /clips/{clip_id}/objects/{object_id}": ({}, None),
    "POST /history/{way}": ({"clip": 1}, None),
    "PUT /frames/{frame_id}/labels/{object_id}": (
        {},
        {"rle": RLE, "revision": 2, "origin": "chosen", "keyframe": True},
    ),
    "DELETE /frames/{frame_id}/labels/{object_id}": ({"revision": 2}, None),
    "GET /frames/{frame_id}/candidates/{object_id}": ({}, None),
    "POST /absences": ({}, {"object_id": 1, "revisions": [[2, 0], [3, 0]]}),
    "POST /approvals": ({}, {"seen": [[1, 1, 2]]}),
    "POST /returns": ({}, {"seen": [[1, 1, 2]], "comment": "The tail"}),
    "GET /frames/{frame_id}/picture": ({"side": 40}, None),
    "POST /frames/{frame_id}/prepare": ({}, {"view": VIEW}),
    "POST /frames/{frame_id}/segment": (
        {},
        {"view": VIEW, "clicks": [[9, 9, True]], "box": [5, 5, 9, 9], "refining": RLE},
    ),
    "POST /clips/{clip_id}/propagate": ({"schedule": "paper"}, None),
    "POST /clips/{clip_id}/scan": ({}, None),
    "PUT /uploads/{batch}": ({"name": "a.mp4"}, "not a video"),
    "DELETE /uploads/{batch}": ({}, None),
    "POST /uploads/{batch}/import": ({"fps": 6, "cut": True, "stills": False}, None),
    "POST /exports": ({"to": "davis", "unapproved": False}, None),
    "GET /exports/{name}": ({}, None),
}
PLACES = {
    "clip_id": 1,
    "frame_id": 1,
    "object_id": 1,
    "job_id": "x",
    "way": "undo",
    "batch": "abcdefgh",
    "name": "x",
}
NUMBERS = [0, -1, 3, 255, 2**31, 2**63, -(10**30), 10**400, 0.5, 1e308, float("nan"), float("inf")]
TEXTS = ["", " ", "\0", "\ud800", "a/b", "é" * 300, "a\n.mp4", "x" * 225 + ".png", "1" * 5000]
odd = st.sampled_from([*NUMBERS, *TEXTS, None, True, [], {}, [[]]]) | st.text(max_size=8)
raw = st.sampled_from([b"", b"{", b"\xff\xfe", b"[" * 100_000, b"1" * 5000]) | st.binary(max_size=20)


def spoiled(draw, value):
    """With one part, at any depth, replaced."""
    if not (isinstance(value, dict | list) and value) or not draw(st.integers(0, 5)):
        return draw(odd)
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy = value.copy()
    if isinstance(value, dict) and not draw(st.integers(0, 5)):
        copy[str(draw(odd))] = copy.pop(key)
    else:
        copy[key] = spoiled(draw, value[key])
    return copy


def encoded(value):
    return quote(str(value).encode(errors="surrogatepass"), safe="").replace(".", "%2E")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The requests reach the models' doors, behind which there is nothing."""
    with pytest.MonkeyPatch.context() as patch:
        for owner, name in [(Segmenter, "__init__"), (Segmenter, "view"), (Proposer, "scan")]:
            patch.setattr(owner, name, lambda *_, **__: None)
        patch.setattr(Segmenter, "segment", lambda *_: [])
        patch.setattr(Tracker, "follow", Copier().follow)
        with (
            Studio(make_project(tmp_path_factory.mktemp("fuzz")), port=0) as studio,
            client_of(studio.url) as client,
        ):
            with client_of(studio.url, "Owner") as owner:
                save(owner, 1, block(50)).raise_for_status()
            yield studio.project, client


def test_every_route_is_tried():
    routes = (route for module in ROUTES for route in module.router.routes)
    assert {f"{method} {route.path}" for route in routes for method in route.methods} == set(GOOD)


@settings(max_examples=400)
@given(st.sampled_from(list(GOOD)), st.data())
def test_a_spoiled_request_is_never_a_crash_and_loses_nothing(served, route, data):
    def peoples_work():
        return [
            (*rest, {key: x for key, x in labels.items() if x.is_protected})
            for *rest, labels in contents(project)
        ]

    (project, client), (method, path), (query, body) = served, route.split(), GOOD[route]
    parts = {
        "person": "Ada",
        **{name: value for name, value in PLACES.items() if f"{{{name}}}" in path},
        **query,
    }
    content = json.dumps(body)
    if body and data.draw(st.integers(0, 3)):
        content = json.dumps(spoiled(data.draw, body)) if data.draw(st.integers(0, 5)) else data.draw(raw)
    else:
        parts[data.draw(st.sampled_from(list(parts)))] = data.draw(odd)
    parts = {name: encoded(value) for name, value in parts.items()}
    url = f"/api{path.format_map(parts)}?" + "&".join(f"{name}={parts[name]}" for name in query)
    headers, before = {"x-person": parts["person"], "content-type": "application/json"}, peoples_work()
    response = client.request(method, url, content=content if body else None, headers=headers)
    assert response.status_code < 500, (url, content[:200], response.text)
    if response.is_success:  # It was odd, but it meant something. Undo must then put everything back.
        while client.post("/api/history/undo", headers=headers).text.startswith('{"action"'):
            pass
    assert peoples_work() == before


@pytest.mark.parametrize(
    ("model", "body"),
    [
        (Verdict, {"seen": [0, 0]}),
        (Absence, {"object_id": 1, "revisions": [0, 0]}),
    ],
)
def test_a_long_list_is_refused_at_its_first_fault(model, body):
    with pytest.raises(ValidationError, match="1 validation error"):
        model(**body)


@pytest.mark.parametrize(
    ("method", "path", "limit", "body"),
    [
        ("PATCH", "clips/1", MAX_NAME_CHARACTERS, lambda size: {"name": "x" * size}),
        ("PATCH", "clips/1", MAX_ATTRIBUTES, lambda size: {"attributes": dict.fromkeys(range(size), "x")}),
        ("POST", "returns", MAX_COMMENT_CHARACTERS, lambda size: {"seen": [], "comment": "x" * size}),
        ("POST", "frames/1/segment", 64, lambda size: {"clicks": [[5, 5, True]] * size}),
    ],
)
def test_a_limit_can_be_reached_and_is_named_when_passed(served, method, path, limit, body):
    _, client = served
    refused = client.request(method, f"/api/{path}", json=body(limit + 1))
    assert refused.is_client_error and str(limit) in refused.json()["detail"]
    assert client.request(method, f"/api/{path}", json=body(limit)).is_success
    client.post("/api/history/undo")
