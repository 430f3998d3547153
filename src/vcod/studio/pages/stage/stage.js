// The canvas: the picture below, masks and the tool above, and the pointer.

/** @import {Editor} from "../editor/editor.js" */
/** @import {Point} from "../mask/mask.js" */
import { pathOf } from "../mask/outline.js";
import { clamp, freshPen, h, oncePerPaint } from "../ui/dom.js";
import { boostContrast, paintMask, paintPicture } from "./paint.js";

const TRACE_AFTER_MS = 25;

export class Stage {
  #picture = h("canvas");
  #drawing = h("canvas", { id: "canvas", role: "img", "aria-label": "The frame and its masks" });
  #notice = h("p", { class: "notice", role: "status" });
  element = h("div", { class: "stage" }, this.#picture, this.#drawing, this.#notice);
  /** @type {unknown[]} What the lower canvas shows, so that a stroke does not redraw it. */
  #painted = [];
  /** @type {"tool" | "pan" | null} */
  #gesture = null;
  /** @type {Point} */
  #last = [0, 0];
  #tracing = 0;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const repaint = oncePerPaint(() => this.paint());
    const canvas = this.#drawing;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => {
      this.#move(event);
      repaint();
    };
    // An interrupted stroke is kept as far as it got.
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#release(event);
    canvas.onpointerleave = () => {
      editor.tool.pointer = null;
      repaint();
    };
    canvas.addEventListener("wheel", (event) => this.#zoom(event), { passive: false });
    new ResizeObserver(() => editor.changed()).observe(this.element);
  }

  paint() {
    const { editor } = this;
    const { view, look, tool, pictures } = editor;
    view.resize({ width: this.element.clientWidth, height: this.element.clientHeight }, editor.frame);
    pictures.want(editor.position, view.scale * devicePixelRatio);
    const picture = pictures.get(editor.player.shownPosition);
    const painted = [picture, view.scale, view.x, view.y, view.screen.width, view.screen.height, look.boost];
    if (painted.some((value, index) => value !== this.#painted[index])) {
      const pen = view.apply(freshPen(this.#picture));
      if (picture) paintPicture(pen, view, picture);
      if (picture && look.boost) boostContrast(pen);
      this.#painted = painted;
    }
    const missing = pictures.hasFailed(editor.position)
      ? "This frame cannot be loaded. Trying again…"
      : "Loading…";
    this.#notice.textContent = editor.isLoaded ? "" : missing;
    this.element.dataset.frame = editor.isLoaded ? String(editor.position) : "";
    this.#drawing.style.cursor =
      this.#gesture === "pan"
        ? "grabbing"
        : this.#pans
          ? "grab"
          : editor.tools.wand.isBusy && tool === editor.tools.wand
            ? "progress"
            : "crosshair";
    this.#paintMasks(view.apply(freshPen(this.#drawing)));
    clearTimeout(this.#tracing);
    this.#tracing = setTimeout(() => this.#traceNeighbours(), TRACE_AFTER_MS);
  }

  /** So that a step finds its outlines ready, as it does its picture. */
  #traceNeighbours() {
    const { editor } = this;
    for (const { id } of editor.clip.objects) {
      for (const step of [1, -1]) {
        const mask = editor.maskAt(editor.position + step, id);
        if (mask) pathOf(mask, editor.view.scale);
      }
    }
  }

  /** @param {CanvasRenderingContext2D} pen */
  #paintMasks(pen) {
    const { editor } = this;
    const { view, look, tool, position, objectId } = editor;
    for (const [step, colour] of look.neighbours ? Object.entries({ "-1": "#8ecbff", 1: "#ffd479" }) : []) {
      const mask = editor.maskAt(position + Number(step), objectId);
      if (mask) paintMask(pen, view, mask, colour, { tint: 0, dashed: true });
    }
    for (const { id, colour } of look.masks === "hidden" && !tool.draft ? [] : editor.clip.objects) {
      const isActive = id === objectId;
      const mask = (isActive && (tool.draft ?? editor.preview)) || editor.maskAt(position, id);
      const tint = look.masks === "outlined" || look.flicker ? 0 : isActive ? 0.25 : 0.14;
      if (mask) paintMask(pen, view, mask, colour, { tint, line: isActive ? 2 : 1.5 });
    }
    for (const { kind, frame_id, box } of look.masks === "hidden" ? [] : editor.clip.flags) {
      // A sudden change needs no box, as it is the mask itself.
      if (!box || kind === "sudden-change" || frame_id !== editor.frame.id) continue;
      Object.assign(pen, { strokeStyle: "#f2b84b", lineWidth: 1.5 / view.scale });
      pen.strokeRect(...box);
    }
    if (editor.proposal?.frameId === editor.frame.id) {
      paintMask(pen, view, editor.proposal.mask, "#fff", { tint: 0.12, line: 2, dashed: true });
    }
    tool.paint(pen);
  }

  get #pans() {
    return this.editor.toolName === "pan";
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const { editor } = this;
    if (this.#gesture || !editor.isLoaded) return;
    editor.player.pause();
    editor.activity++;
    this.#drawing.setPointerCapture(event.pointerId);
    this.#gesture = this.#pans || event.button === 1 || event.shiftKey ? "pan" : "tool";
    this.#last = this.#place(event);
    if (this.#gesture === "tool") {
      editor.tool.press(editor.view.toFrame(this.#last), event.button === 2 || event.altKey);
    }
    editor.changed();
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const { view, tool } = this.editor;
    const place = this.#place(event);
    if (this.#gesture === "pan") view.pan(place[0] - this.#last[0], place[1] - this.#last[1]);
    tool.pointer = view.toFrame(place);
    if (this.#gesture === "tool") tool.drag(tool.pointer);
    this.#last = place;
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const { view, tool } = this.editor;
    if (this.#gesture === "tool")
      tool.release(view.toFrame(event.type === "pointerup" ? this.#place(event) : this.#last));
    this.#gesture = null;
    this.editor.changed();
  }

  /** @param {WheelEvent} event */
  #zoom(event) {
    event.preventDefault();
    // A pinch arrives as small steps of the wheel with Ctrl held.
    const steps = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1);
    this.editor.view.zoom(Math.exp(-clamp(steps, -120, 120) / 500), this.#place(event));
    this.editor.changed();
  }

  /** @param {MouseEvent} event @returns {Point} */
  #place({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }
}
