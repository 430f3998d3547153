// Polling, which is how a screen learns of jobs and of other people's edits.

/** @import {Job} from "./types.js" */
import { h } from "../ui/dom.js";
import { request } from "./http.js";

const HIDDEN_MS = 4000;

/** Runs `check` again and again, never twice at once. */
export class Watch {
  #timer = 0;
  #isStopped = false;
  /** @type {Promise<void>} */
  #last = Promise.resolve();
  /** @type {Promise<void> | null} */
  #next = null;

  /** @param {() => Promise<number>} check It must not throw, and gives the milliseconds to its next run. */
  constructor(check) {
    this.check = check;
  }

  /** Settles after a run that started later than this call. */
  now() {
    this.#next ??= this.#last.then(async () => {
      this.#next = null;
      clearTimeout(this.#timer);
      if (this.#isStopped) return;
      const pause = await this.check();
      this.#timer = setTimeout(() => this.now(), document.hidden ? HIDDEN_MS : pause);
    });
    this.#last = this.#next;
    return this.#next;
  }

  stop() {
    this.#isStopped = true;
  }
}

/** @param {Job} job */
export const isActive = ({ state }) => state === "waiting" || state === "running" || state === "cancelling";

/** @param {Job} job */
export const cancelJob = (job) => request("DELETE", `jobs/${job.id}`);

/** @param {Job} job */
export function taskOf({ state, task, done, total }) {
  if (state === "waiting") return "Waiting for another job";
  if (state === "cancelling") return "Stopping…";
  return total ? `${task}: ${done} of ${total}` : `${task || "Loading"}…`;
}

/** @param {Job} job */
export const progressOf = ({ title, done, total }) =>
  h("progress", { "aria-label": title, value: total ? done : null, max: total });
