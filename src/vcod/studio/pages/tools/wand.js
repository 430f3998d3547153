// Click or drag a box, and the model makes the mask.

import { areEqual, isEmpty } from "../mask/mask.js";
/** @import {Target} from "../editor/editor.js" */
/** @import {Mask, Point, Rle} from "../mask/mask.js" */
import { pathThrough } from "../mask/outline.js";
import { decode, encode } from "../mask/rle.js";
import { distance, rectangle } from "../mask/shapes.js";
import { request } from "../net/http.js";
import { paintGuide, paintHandle } from "../stage/paint.js";
import { showError, toast } from "../ui/dialog.js";
import { clamp } from "../ui/dom.js";
import { Tool } from "./tool.js";

/**
 * @typedef {object} Prompt The marks on one object on one frame, and what came of them.
 * @property {Target} target
 * @property {Mask} mask The last that was shown.
 * @property {Rle | null} refining The mask that was there before the first click.
 * @property {[number, number, boolean][]} clicks
 * @property {number[] | null} box
 * @property {Rle[]} readings The one shown comes first.
 */

const DRAG_PIXELS = 6;
const PREPARE_AFTER_MS = 300;

export class Wand extends Tool {
  /** @type {Prompt | null} */
  #prompt = null;
  /** @type {{point: Point, opposite: boolean} | null} */
  #pressed = null;
  /** @type {Promise<void>} */
  #answered = Promise.resolve();
  #asked = 0;
  #sight = "";
  #timer = 0;
  #canPrepare = true;
  #isPreparing = false;
  #hasAnswered = false;

  /** @override */
  get hint() {
    if (this.#asked)
      return this.#hasAnswered
        ? "Finding the outline…"
        : "Loading the model, which the first time takes minutes. The brush works meanwhile.";
    if (isEmpty(this.editor.mask)) return "Click the object, or drag a box around it.";
    return "Click a missed part, or right-click a wrong one. A box starts afresh.";
  }

  /** @override */
  get isMidway() {
    return this.#pressed !== null;
  }

  get isBusy() {
    return this.#asked > 0;
  }

  /** Settles when every mark so far has become a mask. */
  settled() {
    return this.#answered;
  }

  get hasOtherReadings() {
    return (this.#current?.readings.length ?? 0) > 1;
  }

  showOtherReading() {
    const prompt = this.#current;
    if (!prompt) return;
    prompt.readings.push(...prompt.readings.splice(0, 1));
    this.#show(prompt);
  }

  /** Have the model look at the frame while the person does, so that a click is answered at once. */
  prepare() {
    const { frame, view, player, toolName } = this.editor;
    const sight = toolName === "wand" && !player.isPlaying ? `${frame.id} ${view.visible}` : "";
    if (sight === this.#sight || this.#isPreparing) return;
    this.#sight = sight;
    clearTimeout(this.#timer);
    if (!sight || !this.#canPrepare) return;
    this.#timer = setTimeout(async () => {
      this.#isPreparing = true;
      const prepared = request("POST", `frames/${frame.id}/prepare`, { body: { view: view.visible } });
      // A failure is worth a message only once somebody clicks.
      this.#canPrepare = await prepared.then(() => true).catch(() => false);
      this.#hasAnswered ||= this.#canPrepare;
      this.#isPreparing = false;
      this.editor.changed();
    }, PREPARE_AFTER_MS);
  }

  /** @override @param {Point} point @param {boolean} opposite */
  press(point, opposite) {
    this.#pressed = { point, opposite };
  }

  /** @override @param {Point} point */
  release(point) {
    if (!this.#pressed) return;
    const { point: start, opposite } = this.#pressed;
    const { frame, view, mask, target } = this.editor;
    this.#pressed = null;
    /** @type {Prompt} */
    const fresh = { target, mask, refining: null, clicks: [], box: null, readings: [] };
    const [x0, x1] = [start[0], point[0]].map((x) => clamp(x, 0, frame.width)).sort((a, b) => a - b);
    const [y0, y1] = [start[1], point[1]].map((y) => clamp(y, 0, frame.height)).sort((a, b) => a - b);
    if (distance(start, point) * view.scale > DRAG_PIXELS && Math.min(x1 - x0, y1 - y0) >= 1) {
      this.#prompt = { ...fresh, box: [x0, y0, x1 - x0, y1 - y0] };
    } else if (start[0] < 0 || start[1] < 0 || start[0] >= frame.width || start[1] >= frame.height) {
      return;
    } else if (opposite && !this.#current && isEmpty(mask)) {
      return toast("Click on the object first. A right-click then takes a wrong part away.");
    } else {
      this.#prompt = this.#current ?? { ...fresh, refining: isEmpty(mask) ? null : encode(mask) };
      this.#prompt.clicks.push([start[0], start[1], !opposite]);
    }
    this.#ask(this.#prompt);
  }

  /** @override */
  cancel() {
    this.#pressed = this.#prompt = null;
  }

  /** @override @param {CanvasRenderingContext2D} pen */
  paint(pen) {
    const { view } = this.editor;
    if (this.#pressed && this.pointer)
      paintGuide(pen, view, pathThrough([rectangle(this.#pressed.point, this.pointer)]));
    for (const [x, y, isOn] of this.#current?.clicks ?? [])
      paintHandle(pen, view, [x, y], isOn ? "#4fd6b0" : "#ff6b6b");
  }

  /** Marks count only while the mask is the one that they made. */
  get #current() {
    return this.#prompt?.mask === this.editor.mask ? this.#prompt : null;
  }

  /** @param {Prompt} prompt */
  #ask(prompt) {
    const { clicks, box, refining, target } = prompt;
    const body = { clicks: [...clicks], box, refining, view: this.editor.view.visible };
    this.#asked++;
    this.#answered = this.#answered.then(async () => {
      try {
        // A later click on the same object includes this one.
        if (clicks.length > body.clicks.length) return;
        prompt.readings = await request("POST", `frames/${target.frame.id}/segment`, { body });
        this.#hasAnswered = this.#canPrepare = true;
        this.#show(prompt);
      } catch (error) {
        if (this.#prompt === prompt) this.#prompt = null;
        showError(error);
      } finally {
        this.#asked--;
        this.editor.changed();
      }
    });
  }

  /** The answer goes to the frame that was clicked, unless a person has changed its mask meanwhile.
   * @param {Prompt} prompt */
  #show(prompt) {
    const { editor } = this;
    const { frame, objectId } = prompt.target;
    const label = editor.labels.get(frame.id, objectId);
    const now = editor.maskAt(editor.positionOf(frame.id), objectId);
    const isModels = label?.origin === "model-labelled" && !editor.app.saves.latest(frame.id, objectId);
    if (editor.tool.draft || (now && !isModels && !areEqual(now, prompt.mask))) {
      return toast("The mask was edited while the model worked, so the model's answer was set aside.");
    }
    if (!prompt.readings.length) return toast("The model found nothing there. Try a box, or the brush.");
    prompt.mask = decode(prompt.readings[0]);
    editor.commit(prompt.mask, { target: { frame, objectId, revision: label?.revision ?? 0 } });
  }
}
