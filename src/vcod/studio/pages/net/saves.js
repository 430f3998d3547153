// Masks on their way to the server. They go one at a time and in order, and none leaves the queue until it
// is on the server's disk or its author gives it up.

/** @import {Rle} from "../mask/mask.js" */
/** @import {Frame, Label} from "./types.js" */
/** @import {RequestError} from "./http.js" */
import { request } from "./http.js";

/**
 * @typedef {object} Edit
 * @property {Frame} frame
 * @property {number} objectId
 * @property {Rle} rle
 * @property {number} revision Of the label that it was drawn over.
 * @property {"drawn" | "chosen"} origin
 * @property {boolean | null} keyframe
 * @property {boolean} isFirstObject
 * @property {string} by
 * @property {Label} [saved]
 */

const RETRY_MS = 2000;
const TIMEOUT_MS = 20_000;

export class Saves {
  /** @type {Edit[]} */
  queue = [];
  /** @type {RequestError | null} Why the first edit is not saved yet. */
  failure = null;
  /** @type {(label?: Label) => void} Called at every change, with any label that the server confirmed. */
  onChange = () => {};
  #isSending = false;
  #endPause = () => {};
  /** @type {(() => void)[]} */
  #waiting = [];

  /**
   * @param {string} shelf Where this browser keeps what a closed tab had not saved.
   * @param {(mine: Edit, theirs: Label) => Promise<Rle | null>} resolve Gives the mask to save over
   *   theirs, or null to keep theirs.
   */
  constructor(shelf, resolve) {
    this.resolve = resolve;
    const shelved = () => JSON.parse(localStorage.getItem(shelf) ?? "[]");
    this.queue = shelved();
    localStorage.removeItem(shelf);
    this.#send();
    addEventListener("pageshow", (event) => event.persisted && location.reload());
    addEventListener("pagehide", () => {
      // The first edit may be under way, and each mask's last holds all of its strokes.
      const needed = this.queue.filter((edit, i) => !i || edit === this.latest(edit.frame.id, edit.objectId));
      if (needed.length) localStorage.setItem(shelf, JSON.stringify([...shelved(), ...needed]));
    });
  }

  /** @param {Edit} edit */
  add(edit) {
    // It is drawn over the unsaved edit before it, whatever has come from the server meanwhile.
    edit.revision = this.latest(edit.frame.id, edit.objectId)?.revision ?? edit.revision;
    this.queue.push(edit);
    this.#send();
    this.#announce();
  }

  /** @param {number} frameId @param {number} objectId */
  latest(frameId, objectId) {
    return this.queue.findLast((edit) => edit.frame.id === frameId && edit.objectId === objectId);
  }

  /** Waits until everything is saved, and throws if that is failing. */
  async settled() {
    while (this.queue.length) {
      if (this.failure) throw new Error("This has to wait until your masks are saved.");
      await new Promise((resolve) => this.#waiting.push(() => resolve(null)));
    }
  }

  retry() {
    this.#endPause();
  }

  /** Give up the mask that the server refuses. */
  discard() {
    if (this.failure) this.#drop(this.queue[0]);
    this.#announce();
    this.retry();
  }

  async #send() {
    if (this.#isSending) return;
    this.#isSending = true;
    while (this.queue.length) {
      const edit = this.queue[0];
      try {
        this.#confirm(edit, await put(edit));
      } catch (error) {
        await this.#recover(edit, /** @type {RequestError} */ (error));
      }
    }
    this.#isSending = false;
  }

  /** @param {Edit} edit @param {RequestError} error */
  async #recover(edit, error) {
    const { theirs } = error;
    if (theirs?.rle.counts === edit.rle.counts) return this.#confirm(edit, theirs); // Only the answer was lost.
    this.failure = theirs || !this.queue.includes(edit) ? null : error;
    this.#announce();
    if (!theirs) {
      return new Promise((resolve) => {
        this.#endPause = () => resolve(null);
        setTimeout(resolve, RETRY_MS);
      });
    }
    const mine = this.latest(edit.frame.id, edit.objectId) ?? edit;
    const rle = await this.resolve(mine, theirs);
    this.#drop(mine, theirs);
    if (rle) this.queue.unshift({ ...mine, rle, revision: theirs.revision });
    this.#announce();
  }

  /** @param {Edit} edit @param {Label} label */
  #confirm(edit, label) {
    edit.saved = { ...label, rle: edit.rle };
    this.queue = this.queue.filter((other) => other !== edit);
    for (const later of this.queue) if (isSameMask(later, edit)) later.revision = label.revision;
    this.failure = null;
    this.#announce(edit.saved);
  }

  /** @param {Edit} edit @param {Label} [standing] */
  #drop(edit, standing) {
    this.queue = this.queue.filter((other) => !isSameMask(other, edit));
    this.failure = null;
    this.onChange(standing);
  }

  /** @param {Label} [label] */
  #announce(label) {
    this.onChange(label);
    for (const wake of this.#waiting.splice(0)) wake();
  }
}

/** @param {Edit} first @param {Edit} second */
const isSameMask = (first, second) =>
  first.frame.id === second.frame.id && first.objectId === second.objectId;

/** @param {Edit} edit @returns {Promise<Label>} */
const put = ({ frame, objectId, rle, revision, origin, keyframe, isFirstObject, by }) =>
  request("PUT", `frames/${frame.id}/labels/${objectId}`, {
    body: { rle, revision, origin, keyframe, is_first_object: isFirstObject },
    by,
    timeoutMs: TIMEOUT_MS,
  });
