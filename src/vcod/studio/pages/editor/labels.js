// This tab's copy of a clip's labels, with its own unsaved edits on top.

/** @import {Mask, Rle} from "../mask/mask.js" */
/** @import {Saves} from "../net/saves.js" */
/** @import {Frame, Label, News} from "../net/types.js" */
import { decode } from "../mask/rle.js";

/** @typedef {"empty" | "model" | "chosen" | "drawn" | "approved" | "returned" | "excluded"} State */

const DECODED_MASKS_KEPT = 400;

export class Labels {
  /** @type {Map<number, Map<number, Label>>} By frame, then by object. */
  #labels = new Map();
  /** @type {Map<Rle, Mask>} The oldest first. */
  #decoded = new Map();
  /** Counts the changes, for those who must notice one. */
  changes = 0;

  /** @param {Saves} saves */
  constructor(saves) {
    this.saves = saves;
  }

  /** @param {News} news */
  update({ frames, labels }) {
    const before = new Map(frames.map(({ id }) => [id, this.#labels.get(id)]));
    for (const { id } of frames) this.#labels.delete(id);
    for (const label of labels) {
      // An unchanged mask stays the same object, so it is not decoded and traced again.
      const known = before.get(label.frame_id)?.get(label.object_id)?.rle;
      if (known?.counts === label.rle.counts) label.rle = known;
      this.put(label);
    }
    this.changes++;
  }

  /** @param {Label} label */
  put(label) {
    const onFrame = this.#labels.get(label.frame_id) ?? new Map();
    this.#labels.set(label.frame_id, onFrame.set(label.object_id, label));
    this.changes++;
  }

  /** As the server has it. @param {number} frameId @param {number} objectId */
  get(frameId, objectId) {
    return this.#labels.get(frameId)?.get(objectId);
  }

  /** As the person sees it. @param {number} frameId @param {number} objectId */
  rle(frameId, objectId) {
    return (this.saves.latest(frameId, objectId) ?? this.get(frameId, objectId))?.rle;
  }

  /** @param {Rle} rle @param {Mask} [mask] Its decoding, if that is known. */
  decoded(rle, mask = this.#decoded.get(rle) ?? decode(rle)) {
    this.#decoded.delete(rle);
    this.#decoded.set(rle, mask);
    for (const oldest of this.#decoded.keys()) {
      if (this.#decoded.size <= DECODED_MASKS_KEPT) break;
      this.#decoded.delete(oldest);
    }
    return mask;
  }

  /** @param {Frame} frame @param {number} objectId @returns {State} */
  stateOf(frame, objectId) {
    if (frame.excluded) return "excluded";
    const unsaved = this.saves.latest(frame.id, objectId);
    const label = this.get(frame.id, objectId);
    if (unsaved || !label) return unsaved?.origin ?? "empty";
    if (label.review !== "pending") return label.review === "approved" ? "approved" : "returned";
    return label.origin === "model-labelled" ? "model" : label.origin;
  }
}

/** @type {Record<State, {name: string, colour: string}>} */
export const STATES = {
  empty: { name: "Not labelled", colour: "#2e3440" },
  model: { name: "Model-labelled", colour: "#68738d" },
  chosen: { name: "Chosen", colour: "#a796ff" },
  drawn: { name: "Drawn", colour: "#5cb2ff" },
  approved: { name: "Approved", colour: "#4fd6b0" },
  returned: { name: "Sent back", colour: "#ff8078" },
  excluded: { name: "Excluded", colour: "#0c0e11" },
};
