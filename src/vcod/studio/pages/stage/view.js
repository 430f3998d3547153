// Which part of the frame is on screen.

/** @import {Box, Point} from "../mask/mask.js" */
import { clamp } from "../ui/dom.js";

const MOST_ZOOM = 48;

/** Screen position = frame position × scale + offset, in CSS pixels. */
export class View {
  scale = 1;
  x = 0;
  y = 0;
  /** Whether it shows the whole frame, and so should follow a change of either size. */
  fitted = true;
  screen = { width: 1, height: 1 };
  frame = { width: 1, height: 1 };

  constructor(marginPixels = 12) {
    this.marginPixels = marginPixels;
  }

  /** @param {View["screen"]} screen @param {View["frame"]} frame */
  resize(screen, frame) {
    const isOtherFrame = frame.width !== this.frame.width || frame.height !== this.frame.height;
    [this.screen, this.frame] = [screen, frame];
    if (this.fitted || isOtherFrame) this.fit();
  }

  fit() {
    this.show({ x: 0, y: 0, ...this.frame });
    this.fitted = true;
  }

  /** @param {Box} box @param {number} [context] How many times its size to show. */
  show(box, context = 1) {
    this.scale = clamp(this.#scaleFor(box) / context, this.#scaleFor(this.frame), MOST_ZOOM);
    this.x = this.screen.width / 2 - (box.x + box.width / 2) * this.scale;
    this.y = this.screen.height / 2 - (box.y + box.height / 2) * this.scale;
    this.fitted = false;
  }

  /** Pan so that a box is in the middle, unless all of it is in sight. @param {Box} box */
  reveal({ x, y, width, height }) {
    const [left, top, across, down] = this.visible ?? [0, 0, Infinity, Infinity];
    if (x >= left && y >= top && x + width <= left + across && y + height <= top + down) return;
    this.x = this.screen.width / 2 - (x + width / 2) * this.scale;
    this.y = this.screen.height / 2 - (y + height / 2) * this.scale;
  }

  /** @param {number} factor @param {Point} [about] The place on screen that stays still. */
  zoom(factor, about = [this.screen.width / 2, this.screen.height / 2]) {
    if (this.scale * factor <= this.#scaleFor(this.frame)) return this.fit();
    const [x, y] = this.toFrame(about);
    this.scale = Math.min(this.scale * factor, MOST_ZOOM);
    this.pan(about[0] - x * this.scale - this.x, about[1] - y * this.scale - this.y);
  }

  /** The frame cannot be dragged out of sight. @param {number} dx @param {number} dy */
  pan(dx, dy) {
    const { width, height } = this.screen;
    this.x = clamp(this.x + dx, width / 8 - this.frame.width * this.scale, (7 * width) / 8);
    this.y = clamp(this.y + dy, height / 8 - this.frame.height * this.scale, (7 * height) / 8);
    this.fitted = false;
  }

  /** @param {Point} point @returns {Point} */
  toFrame([x, y]) {
    return [(x - this.x) / this.scale, (y - this.y) / this.scale];
  }

  /** The part of the frame that is on screen as x, y, width and height, or null for all of it. */
  get visible() {
    const [left, top] = this.toFrame([0, 0]).map((edge) => Math.max(0, Math.floor(edge)));
    const [right, bottom] = this.toFrame([this.screen.width, this.screen.height]).map(Math.ceil);
    const size = [Math.min(right, this.frame.width) - left, Math.min(bottom, this.frame.height) - top];
    return this.fitted ? null : [left, top, ...size];
  }

  /** Make a pen draw in the frame's pixels. @param {CanvasRenderingContext2D} pen */
  apply(pen) {
    pen.transform(this.scale, 0, 0, this.scale, this.x, this.y);
    return pen;
  }

  /** @param {View["frame"]} size */
  #scaleFor({ width, height }) {
    const room = [this.screen.width, this.screen.height].map((side) =>
      Math.max(1, side - 2 * this.marginPixels),
    );
    return Math.min(room[0] / width, room[1] / height);
  }
}
