// A cell for each object on each frame, coloured by its state, under a bar for the model's doubt.

/** @import {Frame} from "../net/types.js" */
/** @import {Editor} from "./editor.js" */
/** @import {Labels, State} from "./labels.js" */
import { clamp, freshPen, h } from "../ui/dom.js";
import { STATES } from "./labels.js";

const DOUBT_PIXELS = 14;
const TALLEST_DOUBT = 0.5; // Beyond this, a mask is simply not to be trusted.
const GUTTER_PIXELS = 8;
const WARNING = "#f2b84b";
/** @type {State[]} */
const MOST_PRESSING_FIRST = ["returned", "drawn", "chosen", "empty", "model", "approved", "excluded"];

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
    const room = this.#canvas.clientWidth - GUTTER_PIXELS;
    // In a long clip, frames share a cell, which shows the one most in need of attention.
    const step = Math.ceil(clip.frames.length / Math.max(1, room));
    const cell = (room * step) / clip.frames.length;
    const row = (this.#canvas.clientHeight - DOUBT_PIXELS - 2) / clip.objects.length;
    const [width, height] = [cell > 4 ? cell - 1 : Math.ceil(cell), row > 3 ? row - 1 : row];
    /** @param {string} colour @param {[number, number, number, number]} box */
    const paint = (colour, ...box) => Object.assign(pen, { fillStyle: colour }).fillRect(...box);
    clip.objects.forEach(({ id, colour }, rank) => {
      const top = DOUBT_PIXELS + 2 + rank * row;
      pen.globalAlpha = id === objectId ? 1 : 0.5;
      paint(colour, 0, top, 4, height);
      for (let position = 0; position < clip.frames.length; position += step) {
        const left = GUTTER_PIXELS + (position / step) * cell;
        const { state, isAbsent, hasKeyframe, doubt } = summary(
          labels,
          clip.frames.slice(position, position + step),
          id,
        );
        // An absent object has a thin line, and a keyframe a dot.
        const inset = isAbsent ? 0.35 * height : 0;
        paint(STATES[state].colour, left, top + inset, width, height - 2 * inset);
        const dot = Math.min(4, height - 1, width);
        if (hasKeyframe) paint("#fff", left + (width - dot) / 2, top + (height - dot) / 2, dot, dot);
        const bar = DOUBT_PIXELS * clamp(doubt / TALLEST_DOUBT, 0, 1);
        if (id === objectId) paint(`${WARNING}88`, left, DOUBT_PIXELS - bar, width, bar);
      }
    });
    Object.assign(pen, { fillStyle: WARNING, globalAlpha: 1 });
    for (const index of new Set(
      clip.flags.map((flag) => Math.floor(this.editor.positionOf(flag.frame_id) / step)),
    )) {
      pen.fill(new Path2D(`M${GUTTER_PIXELS + index * cell + width / 2} 9l-5-8h10z`));
    }
  }
}

/** @param {Labels} labels @param {Frame[]} frames @param {number} objectId */
function summary(labels, frames, objectId) {
  let [rank, isAbsent, hasKeyframe, doubt] = [MOST_PRESSING_FIRST.length - 1, true, false, 0];
  for (const frame of frames) {
    const state = labels.stateOf(frame, objectId);
    const label = frame.excluded ? undefined : labels.get(frame.id, objectId);
    rank = Math.min(rank, MOST_PRESSING_FIRST.indexOf(state));
    isAbsent &&= label?.area_pixels === 0;
    hasKeyframe ||= Boolean(label?.is_keyframe);
    if (state === "model") doubt = Math.max(doubt, label?.doubt ?? 0);
  }
  return { state: MOST_PRESSING_FIRST[rank], isAbsent, hasKeyframe, doubt };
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
