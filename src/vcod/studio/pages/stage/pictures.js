// A clip's decoded frames, fetched ahead of need so that stepping only has to draw.

import { pictureUrl } from "../net/http.js";

const PREVIEW_SIDE_PIXELS = 1920;
const MEMORY_BYTES = 400e6;
const MOST_AHEAD = 12;
const FETCHES_AT_ONCE = 3; // Browsers allow six connections, and saves must not wait for one.
const RETRY_MS = 2000;

export class Pictures {
  /** @type {Map<string, ImageBitmap>} By address, the oldest first. */
  #ready = new Map();
  /** @type {Set<string>} */
  #fetching = new Set();
  /** @type {Set<string>} */
  #failed = new Set();
  /** @type {string[]} The most urgent first. */
  #wanted = [];

  /** @param {import("../net/types.js").Clip} clip @param {() => void} onArrival */
  constructor(clip, onArrival) {
    this.clip = clip;
    this.onArrival = onArrival;
  }

  /** The sharpest picture to hand. @param {number} position */
  get(position) {
    return this.#ready.get(this.#url(position, true)) ?? this.#ready.get(this.#url(position, false));
  }

  /** @param {number} position */
  hasFailed(position) {
    return this.#failed.has(this.#url(position, false));
  }

  /** Fetch around a frame. A large frame comes in full only once the zoom can show the difference.
   * @param {number} position @param {number} screenPixelsPerPixel */
  want(position, screenPixelsPerPixel) {
    const { frames } = this.clip;
    const { width, height } = frames[position];
    const urls = [this.#url(position, false)];
    const shownSide = Math.max(width, height) * screenPixelsPerPixel;
    if (shownSide > 1.5 * PREVIEW_SIDE_PIXELS || screenPixelsPerPixel > 1)
      urls.push(this.#url(position, true));
    for (let step = 1; step <= Math.min(MOST_AHEAD, frames.length - 1); step++) {
      urls.push(this.#url((position + step) % frames.length, false));
      if (step <= Math.min(MOST_AHEAD / 2, position)) urls.push(this.#url(position - step, false));
    }
    this.#wanted = urls;
    this.#fetchMore();
  }

  close() {
    this.#wanted = [];
    for (const picture of this.#ready.values()) picture.close();
    this.#ready.clear();
  }

  /** @param {number} position @param {boolean} inFull */
  #url(position, inFull) {
    const frame = this.clip.frames[position];
    const isLarge = Math.max(frame.width, frame.height) > PREVIEW_SIDE_PIXELS;
    return pictureUrl(frame.id, isLarge && !inFull ? PREVIEW_SIDE_PIXELS : undefined);
  }

  #fetchMore() {
    for (const url of this.#wanted) {
      if (this.#fetching.size >= FETCHES_AT_ONCE) return;
      if (!this.#ready.has(url) && !this.#fetching.has(url) && !this.#failed.has(url)) this.#fetch(url);
    }
  }

  /** @param {string} url */
  async #fetch(url) {
    this.#fetching.add(url);
    try {
      const blob = await (await fetch(url)).blob();
      // Masks lie on the stored pixels, so the browser must not change them.
      this.#ready.set(url, await createImageBitmap(blob, { colorSpaceConversion: "none" }));
      this.#evict();
    } catch {
      this.#failed.add(url);
      setTimeout(() => this.#failed.delete(url) && this.#fetchMore(), RETRY_MS);
    }
    this.#fetching.delete(url);
    this.#fetchMore();
    if (this.#wanted.slice(0, 4).includes(url)) this.onArrival();
  }

  #evict() {
    /** @param {ImageBitmap} picture */
    const bytesOf = ({ width, height }) => 4 * width * height;
    let bytes = [...this.#ready.values()].reduce((sum, picture) => sum + bytesOf(picture), 0);
    for (const [url, picture] of this.#ready) {
      if (bytes <= MEMORY_BYTES) return;
      if (this.#wanted.includes(url)) continue;
      bytes -= bytesOf(picture);
      picture.close();
      this.#ready.delete(url);
    }
  }
}
