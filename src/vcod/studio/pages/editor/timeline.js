// A cell for each object on each frame, coloured by its state, under a bar for the model's doubt.

/** @import {Editor} from "./editor.js" */
import { clamp, freshPen, h } from "../ui/dom.js";
import { STATES } from "./labels.js";

const DOUBT_PIXELS = 14;
const TALLEST_DOUBT = 0.5; // Beyond this, a mask is simply not to be trusted.
const GUTTER_PIXELS = 8;
const WARNING = "#f2b84b";

export class Timeline {
  #canvas = h("canvas");
  #selection = h("div", { class: "selection" });
  #head = h("div", { class: "head" });
  #track = h(
    "div",
    { class: "track", role: "slider", tabindex: 0, "aria-label": "Frame", "aria-valuemin": 1 },
    this.#canvas,
    h("div", { class: "cells" }, this.#selection, this.#head),
  );
  element = h("div", { class: "timeline" }, this.#track, legend());
  #painted = "";

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const track = this.#track;
    /** @param {PointerEvent} event */
    const seek = ({ clientX, shiftKey }) => {
      const { left, width } = track.getBoundingClientRect();
      const share = (clientX - left - GUTTER_PIXELS) / (width - GUTTER_PIXELS);
      editor.player.pause();
      editor.go(Math.floor(share * editor.clip.frames.length), { selecting: shiftKey });
    };
    track.onpointerdown = (event) => {
      track.setPointerCapture(event.pointerId);
      seek(event);
    };
    track.onpointermove = (event) => track.hasPointerCapture(event.pointerId) && seek(event);
  }

  update() {
    const { clip, position, anchor, labels, objectId, app } = this.editor;
    const count = clip.frames.length;
    /** @param {HTMLElement} element @param {number} from @param {number} to */
    const span = ({ style }, from, to) => {
      style.left = `${(100 * Math.min(from, to)) / count}%`;
      style.width = `${(100 * (Math.abs(to - from) + 1)) / count}%`;
    };
    span(this.#head, position, position);
    span(this.#selection, position, anchor ?? position);
    Object.assign(this.#track, { ariaValueNow: position + 1, ariaValueMax: count });
    const painted = String([labels.changes, app.saves.queue.length, objectId, this.#canvas.clientWidth]);
    if (painted !== this.#painted) this.#paint();
    this.#painted = painted;
  }

  #paint() {
    const { clip, labels, objectId } = this.editor;
    const pen = freshPen(this.#canvas);
    const cell = (this.#canvas.clientWidth - GUTTER_PIXELS) / clip.frames.length;
    const row = (this.#canvas.clientHeight - DOUBT_PIXELS - 2) / clip.objects.length;
    const [width, height] = [cell > 4 ? cell - 1 : Math.max(1, cell), row > 3 ? row - 1 : row];
    /** @param {string} colour @param {[number, number, number, number]} box */
    const paint = (colour, ...box) => Object.assign(pen, { fillStyle: colour }).fillRect(...box);
    const flagged = new Set(clip.flags.map((flag) => flag.frame_id));
    clip.objects.forEach(({ id, colour }, rank) => {
      const top = DOUBT_PIXELS + 2 + rank * row;
      pen.globalAlpha = id === objectId ? 1 : 0.5;
      paint(colour, 0, top, 4, height);
      clip.frames.forEach((frame, position) => {
        const left = GUTTER_PIXELS + position * cell;
        const [state, label] = [labels.stateOf(frame, id), labels.get(frame.id, id)];
        // An absent object has a thin line, and a keyframe a dot.
        const inset = label?.area_pixels === 0 && !frame.excluded ? 0.35 * height : 0;
        paint(STATES[state].colour, left, top + inset, width, height - 2 * inset);
        const dot = Math.min(4, height - 1, width);
        if (label?.is_keyframe && !frame.excluded)
          paint("#fff", left + (width - dot) / 2, top + (height - dot) / 2, dot, dot);
        if (id !== objectId) return;
        const doubt = state === "model" ? DOUBT_PIXELS * clamp((label?.doubt ?? 0) / TALLEST_DOUBT, 0, 1) : 0;
        paint(`${WARNING}88`, left, DOUBT_PIXELS - doubt, width, doubt);
        if (flagged.has(frame.id)) {
          Object.assign(pen, { fillStyle: WARNING }).fill(new Path2D(`M${left + width / 2} 9l-5-8h10z`));
        }
      });
    });
  }
}

function legend() {
  /** @param {string} name @param {string} colour */
  const entry = (name, colour, shape = "") =>
    h("li", {}, h("span", { class: `swatch ${shape}`, "--tone": colour }), name);
  return h(
    "ul",
    { class: "legend", "aria-label": "Timeline colours" },
    ...Object.values(STATES)
      .slice(1)
      .map(({ name, colour }) => entry(name, colour)),
    entry("Keyframe", "#fff", "dot"),
    entry("Doubt", `${WARNING}88`),
    entry("Flag", WARNING, "flag"),
  );
}
