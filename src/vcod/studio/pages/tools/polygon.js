// Edits the outline of any mask as polygons, holes included, and draws new ones.

/** @import {Mask, Point} from "../mask/mask.js" */
/** @import {Corner} from "../mask/outline.js" */
import { add, subtract } from "../mask/mask.js";
import { cornersOf, pathThrough, traceRings } from "../mask/outline.js";
import { distance, distanceToEdge, fillRings } from "../mask/shapes.js";
import { paintGuide, paintHandle } from "../stage/paint.js";
import { Tool } from "./tool.js";

const REACH_PIXELS = 8;
const TOLERANCE_PIXELS = 2.5;

export class Polygon extends Tool {
  /** @type {{mask: Mask, scale: number, rings: Corner[][]} | null} */
  #outline = null;
  /** @type {{ring: Corner[], index: number} | null} */
  #held = null;
  /** @type {Point[]} The corners so far of a new polygon. */
  sketch = [];
  #cuts = false;

  /** @override */
  get hint() {
    if (this.sketch.length) return "Click each corner, then the first one or Enter. Esc cancels.";
    return "Drag corners and edges. Click to start a polygon, or right-click to cut out or remove a corner.";
  }

  /** @override */
  get isMidway() {
    return super.isMidway || this.sketch.length > 0;
  }

  /** @override @param {Point} point @param {boolean} opposite */
  press(point, opposite) {
    const reach = REACH_PIXELS / this.editor.view.scale;
    if (this.sketch.length) {
      const ends = [this.sketch[0], this.sketch[this.sketch.length - 1]];
      if (ends.every((end) => distance(end, point) > reach)) this.sketch.push(point);
      else if (this.sketch.length > 2) this.finish();
      return;
    }
    const corner = this.#nearest(reach, (start) => distance(start, point));
    const edge = this.#nearest(reach, (start, end) => distanceToEdge(point, start, end));
    if (corner && opposite) {
      this.#straighten(corner);
      corner.ring.splice(corner.index, 1);
      this.#refill();
    } else if (corner) {
      [this.#held, this.draft] = [corner, this.editor.mask];
    } else if (edge && !opposite) {
      this.#held = { ring: edge.ring, index: edge.index + 1 };
      edge.ring.splice(edge.index + 1, 0, { point, detail: [] });
      this.drag(point);
    } else {
      [this.sketch, this.#cuts] = [[point], opposite];
    }
  }

  /** @override @param {Point} point */
  drag(point) {
    if (!this.#held) return;
    this.#straighten(this.#held);
    this.#held.ring[this.#held.index].point = point;
    this.#refill();
  }

  /** @override */
  release() {
    if (!this.sketch.length) this.finish();
  }

  /** @override */
  finish() {
    const { mask } = this.editor;
    // Corners stay where they were put, instead of being found afresh.
    const kept = this.#outline && this.draft && { ...this.#outline, mask: this.draft };
    if (this.sketch.length > 2)
      this.draft = (this.#cuts ? subtract : add)(mask, fillRings([this.sketch], mask));
    super.finish();
    this.#outline = kept;
  }

  /** @override */
  cancel() {
    super.cancel();
    [this.#outline, this.#held, this.sketch] = [null, null, []];
  }

  /** @override @param {CanvasRenderingContext2D} pen */
  paint(pen) {
    const { view } = this.editor;
    if (this.sketch.length) {
      paintGuide(pen, view, pathThrough([this.pointer ? [...this.sketch, this.pointer] : this.sketch]));
      for (const [index, point] of this.sketch.entries()) {
        paintHandle(pen, view, point, this.#cuts ? "#ff6b6b" : "#fff", index ? 3.5 : 6);
      }
      return;
    }
    for (const { point } of this.#rings.flat()) {
      const isNear = this.pointer && distance(point, this.pointer) * view.scale < REACH_PIXELS;
      paintHandle(pen, view, point, "#fff", isNear ? 5.5 : 3.5);
    }
  }

  /** Zooming in gives more corners. */
  get #rings() {
    const [{ mask }, { scale }] = [this.editor, this.editor.view];
    if (!this.#outline || (!this.#held && (this.#outline.mask !== mask || this.#outline.scale !== scale))) {
      const tolerance = Math.max(1, TOLERANCE_PIXELS / scale);
      this.#outline = { mask, scale, rings: traceRings(mask).map((ring) => cornersOf(ring, tolerance)) };
    }
    return this.#outline.rings;
  }

  /** @param {number} reach @param {(start: Point, end: Point) => number} measure */
  #nearest(reach, measure) {
    const gaps = this.#rings.flatMap((ring) =>
      ring.map(({ point }, index) => ({
        ring,
        index,
        gap: measure(point, ring[(index + 1) % ring.length].point),
      })),
    );
    return gaps.filter(({ gap }) => gap <= reach).sort((a, b) => a.gap - b.gap)[0];
  }

  /** @param {{ring: Corner[], index: number}} corner */
  #straighten({ ring, index }) {
    ring[index].detail = ring[(index + ring.length - 1) % ring.length].detail = [];
  }

  #refill() {
    const rings = this.#rings.map((ring) => ring.flatMap(({ point, detail }) => [point, ...detail]));
    this.draft = fillRings(rings, this.editor.mask);
  }
}
