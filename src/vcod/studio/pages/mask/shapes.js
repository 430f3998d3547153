// From what the pointer draws to masks. A pixel is inside a shape if its centre is.

/** @import {Mask, Point} from "./mask.js" */
import { add, BLANK } from "./mask.js";

/** @typedef {{width: number, height: number}} Size */

const CIRCLE_STEPS = 32;

/** @param {number} coordinate @param {number} limit */
const nextCentre = (coordinate, limit) => Math.max(0, Math.min(limit, Math.ceil(coordinate - 0.5)));

/** The pixels inside an odd number of rings, so that a ring within a ring is a hole.
 * @param {Point[][]} rings @param {Size} size @returns {Mask} */
export function fillRings(rings, { width, height }) {
  /** @type {Set<number>[]} */
  const switches = [];
  for (const ring of rings) {
    ring.forEach((point, index) => {
      const [[x0, y0], [x1, y1]] = [point, ring[(index + 1) % ring.length]].sort((a, b) => a[0] - b[0]);
      for (let x = nextCentre(x0, width); x < nextCentre(x1, width); x++) {
        const row = nextCentre(y0 + ((x + 0.5 - x0) * (y1 - y0)) / (x1 - x0), height);
        switches[x] ??= new Set();
        if (!switches[x].delete(row)) switches[x].add(row);
      }
    });
  }
  const columns = Array(width).fill(BLANK);
  switches.forEach((rows, x) => {
    columns[x] = [...rows].sort((a, b) => a - b);
  });
  return { width, height, columns };
}

/** What a round brush covers on its way between two points.
 * @param {Point} from @param {Point} to @param {number} diameter @param {Size} size */
export function brushMark(from, to, diameter, size) {
  const heading = Math.atan2(to[1] - from[1], to[0] - from[0]);
  /** @param {Point} centre @param {number} start @returns {Point[]} */
  const cap = ([x, y], start) =>
    Array.from({ length: CIRCLE_STEPS / 2 + 1 }, (_, step) => {
      const angle = start + (2 * Math.PI * step) / CIRCLE_STEPS;
      return [x + (diameter / 2) * Math.cos(angle), y + (diameter / 2) * Math.sin(angle)];
    });
  const sweep = fillRings([[...cap(to, heading - Math.PI / 2), ...cap(from, heading + Math.PI / 2)]], size);
  // The finest brush can pass between centres, yet must mark the pixel that it is on.
  const [x, y] = to.map(Math.floor);
  return add(sweep, fillRings([rectangle([x, y], [x + 1, y + 1])], size));
}

/** @param {Point} corner @param {Point} opposite @returns {Point[]} */
export const rectangle = ([x0, y0], [x1, y1]) => [
  [x0, y0],
  [x1, y0],
  [x1, y1],
  [x0, y1],
];

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {Point} point @param {Point} a @param {Point} b */
export function distanceToEdge(point, a, b) {
  const [dx, dy] = [b[0] - a[0], b[1] - a[1]];
  const along = ((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy || 1);
  const share = Math.max(0, Math.min(1, along));
  return distance(point, [a[0] + share * dx, a[1] + share * dy]);
}
