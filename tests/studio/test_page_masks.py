"""The pages' own mask code, run in the browser, against the library's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from vcod.masks import decode_rle, encode_rle
from vcod.masks.polygons import fill_rings
from vcod.studio.server import Studio

masks = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=40))
points = st.tuples(st.integers(-10, 170), st.integers(-10, 130)).map(lambda p: [p[0] / 4, p[1] / 4])


@pytest.fixture(scope="module")
def run(browser, tmp_path_factory):
    with Studio(tmp_path_factory.mktemp("project"), port=0) as studio:
        page = browser.new_page()
        page.goto(studio.url)
        page.evaluate("""async () => {
            for (const name of ["mask", "rle", "shapes", "outline"])
                Object.assign(window, await import(`./mask/${name}.js`));
        }""")
        yield page.evaluate


@given(masks)
def test_a_mask_survives_decoding_tracing_and_becoming_corners(run, mask):
    script = """(rle) => {
        const mask = decode(rle), rings = traceRings(mask);
        const corners = rings.map((ring) => cornersOf(ring, 2).flatMap((c) => [c.point, ...c.detail]));
        return [mask, fillRings(rings, mask), fillRings(corners, mask)].map(encode);
    }"""
    assert run(script, encode_rle(mask)) == [encode_rle(mask)] * 3


@given(arrays(bool, (2, 9, 11)))
def test_masks_add_and_subtract(run, pair):
    script = "(rles) => [add, subtract].map((combine) => encode(combine(...rles.map(decode))))"
    expected = [pair[0] | pair[1], pair[0] & ~pair[1]]
    assert run(script, list(map(encode_rle, pair))) == list(map(encode_rle, expected))


@given(st.lists(points, min_size=3, max_size=7))
def test_a_polygon_fills_as_in_the_library(run, ring):
    ring = np.add(ring, (0.013, 0.0071)).tolist()  # Off the centres, where either answer is right.
    filled = decode_rle(run("(ring) => encode(fillRings([ring], {width: 40, height: 30}))", ring))
    assert np.array_equal(filled, fill_rings([np.array(ring)], 30, 40))


@given(points, points, st.integers(1, 20))
def test_a_brush_covers_what_is_within_its_radius(run, start, end, diameter):
    script = "(marks) => encode(brushMark(...marks, {width: 40, height: 30}))"
    painted = decode_rle(run(script, [start, end, diameter]))
    centres = np.stack(np.indices((30, 40))[::-1], axis=-1) + 0.5
    gaps = np.linalg.norm(centres[:, :, None] - np.linspace(start, end, 300), axis=-1).min(axis=-1)
    assert painted[gaps < diameter / 2 - 0.1].all() and not painted[gaps > diameter / 2 + 0.3].any()
