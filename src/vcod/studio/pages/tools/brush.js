/** @import {Editor} from "../editor/editor.js" */
/** @import {Point} from "../mask/mask.js" */
import { add, subtract } from "../mask/mask.js";
import { brushMark } from "../mask/shapes.js";
import { circle, paintGuide } from "../stage/paint.js";
import { Tool } from "./tool.js";

export class Brush extends Tool {
  /** @type {Point} */
  #last = [0, 0];
  #apply = add;

  /** @param {Editor} editor @param {boolean} erases */
  constructor(editor, erases) {
    super(editor);
    this.erases = erases;
  }

  /** @override */
  get hint() {
    return this.erases ? "Drag to erase. Right-drag paints." : "Drag to paint. Right-drag erases.";
  }

  /** @override @param {Point} point @param {boolean} opposite */
  press(point, opposite) {
    this.#apply = this.erases === opposite ? add : subtract;
    this.#last = point;
    this.draft = this.editor.mask;
    this.drag(point);
  }

  /** @override @param {Point} point */
  drag(point) {
    if (!this.draft) return;
    this.draft = this.#apply(this.draft, brushMark(this.#last, point, this.#diameter, this.draft));
    this.#last = point;
  }

  /** @override */
  release() {
    this.finish();
  }

  /** @override @param {CanvasRenderingContext2D} pen */
  paint(pen) {
    if (this.pointer) paintGuide(pen, this.editor.view, circle(this.pointer, this.#diameter / 2));
  }

  /** The brush keeps its size on screen, so zooming in makes it finer. */
  get #diameter() {
    return Math.max(1, this.editor.look.brushPixels / this.editor.view.scale);
  }
}
