// A mask's outline, along the edges of its pixels, for drawing and for editing.

/** @import {Mask, Point} from "./mask.js" */
import { BLANK, mergeColumns } from "./mask.js";
import { distance, distanceToEdge } from "./shapes.js";

/** @typedef {{point: Point, detail: Point[]}} Corner `detail` is the exact way on to the next corner. */

/** Every part and every hole. Filling them gives the mask back. @param {Mask} mask @returns {Point[][]} */
export function traceRings({ width, height, columns }) {
  /** @type {Map<number, number[]>} Edges between pixel corners, each with the mask on its right. */
  const edges = new Map();
  const stride = height + 1;
  /** @param {number} from @param {number} to */
  const link = (from, to) => edges.get(from)?.push(to) ?? edges.set(from, [to]);
  for (let x = 0; x <= width; x++) {
    const [left, right, top] = [columns[x - 1] ?? BLANK, columns[x] ?? BLANK, x * stride];
    if (!left.length && !right.length) continue;
    const starting = mergeColumns(left, right, (a, b) => b && !a);
    const ending = mergeColumns(left, right, (a, b) => a && !b);
    for (let i = 0; i < starting.length; i += 2) link(top + starting[i + 1], top + starting[i]);
    for (let i = 0; i < ending.length; i += 2) link(top + ending[i], top + ending[i + 1]);
    for (let i = 0; i < right.length; i += 2) {
      link(top + right[i], top + stride + right[i]);
      link(top + stride + right[i + 1], top + right[i + 1]);
    }
  }
  const rings = [];
  for (const [start, ways] of edges) {
    while (ways.length) {
      /** @type {Point[]} */
      const ring = [];
      for (let at = start; !ring.length || at !== start; at = edges.get(at)?.pop() ?? start) {
        const row = at % stride;
        if (ring.at(-1)?.[1] === row && ring.at(-2)?.[1] === row) ring.pop();
        ring.push([(at - row) / stride, row]);
      }
      rings.push(ring);
    }
  }
  return rings;
}

/** @param {Point[][]} rings */
export function pathThrough(rings) {
  const path = new Path2D();
  for (const ring of rings) {
    path.moveTo(...ring[0]);
    for (const [x, y] of ring) path.lineTo(x, y);
    path.closePath();
  }
  return path;
}

/** @type {WeakMap<Mask, Map<number, Path2D>>} */
const paths = new WeakMap();

/** The outline at a zoom of `scale`, without the steps that are too small to see there.
 * @param {Mask} mask @param {number} scale */
export function pathOf(mask, scale) {
  const spacing = Math.max(0, 2 ** Math.floor(Math.log2(2 / scale)) - 1);
  const known = paths.get(mask) ?? new Map();
  paths.set(mask, known);
  if (!known.has(spacing)) known.set(spacing, pathThrough(traceRings(mask).map((r) => thinned(r, spacing))));
  return /** @type {Path2D} */ (known.get(spacing));
}

/** @param {Point[]} ring @param {number} spacing */
function thinned(ring, spacing) {
  const kept = [ring[0]];
  for (const point of ring) if (distance(point, kept[kept.length - 1]) > spacing) kept.push(point);
  return kept.length > 3 ? kept : ring;
}

/** Few enough corners to drag, by Douglas and Peucker's method. The rest is kept as their detail, so
 * moving one corner changes its two edges and nothing else.
 * @param {Point[]} ring @param {number} tolerance @returns {Corner[]} */
export function cornersOf(ring, tolerance) {
  const kept = [0];
  const spans = [[0, ring.length]];
  for (let span = spans.pop(); span; span = spans.pop()) {
    const [first, last] = span;
    let [farthest, gap] = [0, kept.length < 4 ? 0 : tolerance];
    for (let i = first + 1; i < last; i++) {
      const away = distanceToEdge(ring[i], ring[first], ring[last % ring.length]);
      if (away > gap) [farthest, gap] = [i, away];
    }
    if (!farthest) continue;
    kept.push(farthest);
    spans.unshift([first, farthest], [farthest, last]);
  }
  kept.sort((a, b) => a - b);
  return kept.map((at, i) => ({ point: ring[at], detail: ring.slice(at + 1, kept[i + 1]) }));
}
