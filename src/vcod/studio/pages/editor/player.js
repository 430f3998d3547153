// Playback, and flicker: showing the neighbouring frames in turn, so that whatever moves stands out.

/** @import {Editor} from "./editor.js" */

const PLAYING_MS = 1000 / 6;
const FLICKER_MS = 200; // A cycle of four is slower than three flashes a second, the limit for photosensitivity.
const FLICKER_STEPS = [0, -1, 0, 1];

export class Player {
  #playing = 0;
  #flickering = 0;
  #beat = 0;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  get isPlaying() {
    return this.#playing !== 0;
  }

  /** The frame whose picture is on screen. */
  get shownPosition() {
    const { position, frame, clip, pictures, tool } = this.editor;
    const other = position + FLICKER_STEPS[this.#beat % FLICKER_STEPS.length];
    const fits = clip.frames[other]?.width === frame.width && clip.frames[other].height === frame.height;
    return fits && pictures.get(other) && !tool.draft && !this.isPlaying ? other : position;
  }

  togglePlaying() {
    if (this.isPlaying) return this.pause();
    const { editor } = this;
    this.#playing = setInterval(() => {
      const next = (editor.position + 1) % editor.clip.frames.length;
      if (editor.pictures.get(next) || editor.pictures.hasFailed(next)) editor.go(next);
    }, PLAYING_MS);
  }

  pause() {
    clearInterval(this.#playing);
    this.#playing = 0;
  }

  /** @param {boolean} isOn */
  flicker(isOn) {
    clearInterval(this.#flickering);
    [this.editor.look.flicker, this.#beat] = [isOn, 0];
    if (!isOn) return;
    this.#flickering = setInterval(() => {
      this.#beat++;
      this.editor.changed();
    }, FLICKER_MS);
  }
}
