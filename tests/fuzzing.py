"""Seeded damage to valid files. `VCOD_FUZZ=50 pytest -k fuzz` tries fifty times as many."""

import json
import os
import random
import re
from contextlib import contextmanager

from vcod import VcodError

_EFFORT = int(os.environ.get("VCOD_FUZZ", 1))
_NUMBERS = (
    "0", "-1", "1", "2", "255", "256", "0.5", "-0.0", "1e-320", "1e308", "-1e308", "1e999", "NaN", "Infinity",
    "16385", "999999", "2147483648", "9223372036854775808", "9" * 400, "9" * 5000, "٣", "²", "1_0",
)  # fmt: skip
_WORDS = (
    "", " ", ".", "..", "/", "../x", "a/", "\0", "\n", "\x1b", "\u2028", "\ufffe", "é" * 200, "x" * 5000,
    "9" * 5000, "null", "true", "<", "&a;", '"', "'", ",", "=1", "$x^$", "{}", "[]", "[" * 3000, "*a",
    "o" * 9,
)  # fmt: skip
_VALUES = (
    None,
    True,
    [],
    {},
    [[]],
    [None],
    [0, 0],
    [1, 2, -3, 4],
    [1e308] * 4,
    0,
    -1,
    2**63,
    1e308,
    "\ud800",
)


def generators(rounds):
    """One for each round, so that a failure can be had again from its number alone."""
    return map(random.Random, range(rounds * _EFFORT))


def mutate_text(text, rng):
    """One change: to a number, a word, a line, a node of JSON, or the length."""
    kind = rng.random()
    if kind < 0.35 and text.startswith("{"):
        return json.dumps(_mutate_node(json.loads(text), rng))
    if kind < 0.85:
        pattern, options = rng.choice([(r"-?\d[\d.]*", _NUMBERS), (r"[\w./]+", _WORDS)])
        if spans := [match.span() for match in re.finditer(pattern, text)]:
            start, end = rng.choice(spans)
            return text[:start] + rng.choice(options) + text[end:]
    if kind < 0.95:
        lines = text.splitlines(keepends=True)
        index = rng.randrange(len(lines))
        lines[index] *= rng.choice([0, 2, 300])
        return "".join(lines)
    return text[: rng.randrange(len(text))]


def _mutate_node(document, rng):
    places, pending = [], [document]
    for node in pending:
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            places.append((node, key))
            pending += [node[key]] if isinstance(node[key], dict | list) else []
    (node, key), (other, other_key) = rng.choices(places, k=2)
    if rng.random() < 0.2:
        del node[key]
    else:
        node[key] = rng.choice([json.loads(json.dumps(other[other_key])), *rng.sample(_VALUES + _WORDS, 3)])
    return document


def mutate_bytes(data, rng):
    """A few changes, mostly near the ends, where headers and indexes are."""
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 6])):
        reach = min(len(data), rng.choice([40, 200, 1000, len(data)]))
        at = rng.randrange(reach) if rng.random() < 0.7 else len(data) - 1 - rng.randrange(reach)
        patch = rng.choice([rng.randbytes(1), rng.randbytes(4), b"\0", bytes(4), b"\xff" * 4, b"\x7f\xff"])
        data[at : at + len(patch)] = patch
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.1 else data)


@contextmanager
def works_or_names(path):
    """The block may fail in one way only: with a short line that names the path and says more."""
    try:
        yield
    except VcodError as error:
        message = str(error)
        assert str(path) in message, message
        assert len(message.splitlines()) == 1, message
        assert len(str(path)) + 8 < len(message) < 1200, message
