/** @import {Editor} from "../editor/editor.js" */
/** @import {Mask, Point} from "../mask/mask.js" */
import { areEqual } from "../mask/mask.js";

/** What the pointer does on the stage. Points are in the frame's pixels. */
export class Tool {
  /** @type {Mask | null} The object's mask as it would be if the pointer were let go now. */
  draft = null;
  /** @type {Point | null} */
  pointer = null;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  get hint() {
    return "Drag to pan, and scroll to zoom.";
  }

  /** Whether it holds work that is not yet a mask. */
  get isMidway() {
    return this.draft !== null;
  }

  /** @param {Point} _point @param {boolean} _opposite With the right button or Alt. */
  press(_point, _opposite) {}

  /** @param {Point} _point */
  drag(_point) {}

  /** @param {Point} _point */
  release(_point) {}

  /** Keep what is drawn so far. This comes before every change of frame, object or tool. */
  finish() {
    const { draft } = this;
    this.cancel();
    if (draft && !areEqual(draft, this.editor.mask)) this.editor.commit(draft);
  }

  cancel() {
    this.draft = null;
  }

  /** @param {CanvasRenderingContext2D} _pen */
  paint(_pen) {}
}
