// The four candidates of a frame between keyframes: small in the panel, and large over the stage.

/** @import {Mask, Rle} from "../mask/mask.js" */
/** @import {Editor} from "./editor.js" */
import { boxAround } from "../mask/mask.js";
import { decode } from "../mask/rle.js";
import { request } from "../net/http.js";
import { paintCloseUp } from "../stage/paint.js";
import { keyCap } from "../ui/commands.js";
import { h } from "../ui/dom.js";

export const CANDIDATES = ["Forward", "Backward", "AND", "OR"];
const MEANINGS = [
  "From the keyframe before",
  "From the keyframe after",
  "Where both agree",
  "Where either finds it",
];

export class Candidates {
  /** @type {{place: string, rles: Rle[], masks: Mask[], likeliest: number} | null} */
  #found = null;
  #asked = "";
  #isFetching = false;
  /** @type {unknown[]} */
  #painted = [];
  #note = h("p", { class: "note" });
  small = h("div", { class: "candidates" }, ...this.#cards(), this.#note);
  large = h("div", { class: "candidates large", hidden: true }, ...this.#cards());

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  get #place() {
    return `frames/${this.editor.frame.id}/candidates/${this.editor.objectId}`;
  }

  /** Those of the frame on screen, if it has any. */
  get current() {
    return this.#found?.place === this.#place && this.#found.rles.length ? this.#found : null;
  }

  /** @param {number} index */
  async choose(index) {
    const { editor } = this;
    const place = this.#place;
    if (!this.current) await this.#fetch(); // A quick hand can get here before the cards do.
    if (place !== this.#place || !this.current) return;
    editor.tool.cancel();
    editor.look.compare = false;
    editor.commit(this.current.masks[index], { origin: "chosen" });
  }

  update() {
    const { editor, current } = this;
    const wanted = `${this.#place} ${editor.clip.version}`;
    if (wanted !== this.#asked && !this.#isFetching && !editor.player.isPlaying) {
      [this.#asked, this.#isFetching] = [wanted, true];
      this.#fetch()
        .catch(() => {}) // The banner already says that the server is not answering.
        .finally(() => {
          this.#isFetching = false;
          editor.changed();
        });
    }
    this.large.hidden = !(editor.look.compare && current);
    // While the next frame's are on their way, the last ones stay, dimmed, so the panel does not flash.
    this.small.classList.toggle("none", !this.#found?.rles.length);
    this.small.classList.toggle("waiting", !current);
    this.#note.textContent = this.#reasonForNone();
    if (!current) return;

    const picture = editor.pictures.get(editor.position);
    const shown = editor.labels.rle(editor.frame.id, editor.objectId)?.counts;
    const painted = [
      current,
      picture,
      shown,
      this.large.hidden,
      this.large.clientWidth,
      this.large.clientHeight,
    ];
    if (painted.every((value, index) => value === this.#painted[index])) return;
    this.#painted = painted;
    const box = boxAround(current.masks);
    const inUse = [current.likeliest, 0, 1, 2, 3].find((index) => current.rles[index].counts === shown);
    for (const grid of this.large.hidden ? [this.small] : [this.small, this.large]) {
      grid.querySelectorAll("button").forEach((card, index) => {
        card.ariaPressed = String(index === inUse);
        card.classList.toggle("likeliest", index === current.likeliest);
        paintCloseUp(
          /** @type {HTMLCanvasElement} */ (card.firstChild),
          picture,
          current.masks[index],
          editor.colour,
          box,
        );
      });
    }
  }

  #reasonForNone() {
    const { frame, label } = this.editor;
    if (frame.excluded) return "Excluded frames have no candidates.";
    if (label?.is_keyframe)
      return "This is a keyframe. The frames between keyframes have four masks to choose from.";
    return "A frame has four masks to choose from once propagation reaches it from both sides.";
  }

  async #fetch() {
    const place = this.#place;
    const found = await request("GET", place);
    // With a keyframe on one side only, all four are the same, and there is nothing to choose.
    const { rles, likeliest } = found?.is_two_way ? found : { rles: [], likeliest: 0 };
    if (place === this.#place) this.#found = { place, rles, likeliest, masks: rles.map(decode) };
  }

  #cards() {
    /** @param {Mask | undefined} [mask] */
    const preview = (mask) => {
      this.editor.preview = mask ?? null;
      this.editor.changed();
    };
    return CANDIDATES.map((name, index) =>
      h(
        "button",
        {
          title: MEANINGS[index],
          "aria-label": `${name}: ${MEANINGS[index]}`,
          "aria-keyshortcuts": `${index + 1}`,
          onclick: () => this.choose(index),
          onpointerenter: () => preview(this.current?.masks[index]),
          onpointerleave: () => preview(),
        },
        h("canvas"),
        h("span", {}, keyCap(`${index + 1}`), name, h("i", {}, "likeliest")),
      ),
    );
  }
}
