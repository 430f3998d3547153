// The state of the editor: which frame, object and tool, and how things are shown.

/** @import {App} from "../app.js" */
/** @import {Mask} from "../mask/mask.js" */
/** @import {Edit} from "../net/saves.js" */
/** @import {Clip, News, Pulse} from "../net/types.js" */
import { emptyMask } from "../mask/mask.js";
import { encode } from "../mask/rle.js";
import { me } from "../net/http.js";
import { Pictures } from "../stage/pictures.js";
import { View } from "../stage/view.js";
import { Brush } from "../tools/brush.js";
import { Polygon } from "../tools/polygon.js";
import { Tool } from "../tools/tool.js";
import { Wand } from "../tools/wand.js";
import { clamp } from "../ui/dom.js";
import { Labels } from "./labels.js";
import { Player } from "./player.js";

/** @typedef {Pick<Edit, "frame" | "objectId" | "revision">} Target A mask, as it was when work on it began. */

export class Editor {
  position = 0;
  /** @type {number | null} The other end of a selected stretch of frames. */
  anchor = null;
  /** @type {keyof Editor["tools"]} */
  toolName = "wand";
  /** @type {Mask | null} Shown instead of the object's mask, such as a candidate under the pointer. */
  preview = null;
  /** @type {{frameId: number, objectId: number, mask: Mask} | null} What the detector found. */
  proposal = null;
  look = {
    brushPixels: 24,
    boost: false,
    flicker: false,
    neighbours: false,
    compare: false,
    /** @type {"filled" | "outlined" | "hidden"} */
    masks: "filled",
  };
  /** @type {Pulse} */
  pulse = { version: 0, jobs: [], others: [] };
  /** Counts the person's moves and edits, so that the guide can tell when not to move them. */
  activity = 0;
  /** Redraws the screen. */
  changed = () => {};
  view = new View();
  player = new Player(this);
  tools = {
    wand: new Wand(this),
    brush: new Brush(this, false),
    eraser: new Brush(this, true),
    polygon: new Polygon(this),
    pan: new Tool(this),
  };
  #blank = emptyMask({ width: 0, height: 0 });

  /** @param {App} app @param {News} clip The whole of it. */
  constructor(app, clip) {
    this.app = app;
    /** @type {Clip} */
    this.clip = clip;
    this.objectId = clip.objects[0].id;
    this.labels = new Labels(app.saves);
    this.labels.update(clip);
    this.pictures = new Pictures(clip, () => this.changed());
  }

  get frame() {
    return this.clip.frames[this.position];
  }

  get tool() {
    return this.tools[this.toolName];
  }

  get colour() {
    return this.clip.objects.find(({ id }) => id === this.objectId)?.colour ?? "#fff";
  }

  get isLoaded() {
    return Boolean(this.pictures.get(this.position));
  }

  get label() {
    return this.labels.get(this.frame.id, this.objectId);
  }

  /** The object's mask on this frame, which is empty if it has none. @returns {Mask} */
  get mask() {
    const { width, height } = this.frame;
    if (this.#blank.width !== width || this.#blank.height !== height) this.#blank = emptyMask(this.frame);
    return this.maskAt(this.position, this.objectId) ?? this.#blank;
  }

  /** @returns {Target} */
  get target() {
    return { frame: this.frame, objectId: this.objectId, revision: this.label?.revision ?? 0 };
  }

  /** The selected frames, or else this one. */
  get stretch() {
    const ends = [this.position, this.anchor ?? this.position];
    return this.clip.frames.slice(Math.min(...ends), Math.max(...ends) + 1);
  }

  /** @param {number} position @param {number} objectId */
  maskAt(position, objectId) {
    const rle = this.labels.rle(this.clip.frames[position]?.id, objectId);
    return rle && this.labels.decoded(rle);
  }

  /** A clip's frames have consecutive ids. @param {number} frameId */
  positionOf(frameId) {
    return frameId - this.clip.frames[0].id;
  }

  /** @param {number} position @param {{objectId?: number | null, selecting?: boolean}} [options] */
  go(position, { objectId, selecting = false } = {}) {
    this.tool.finish();
    this.anchor = selecting ? (this.anchor ?? this.position) : null;
    this.position = clamp(position, 0, this.clip.frames.length - 1);
    if (this.clip.objects.some(({ id }) => id === objectId)) this.objectId = Number(objectId);
    this.preview = null;
    this.activity++;
    this.changed();
  }

  /** @param {Editor["toolName"]} name */
  use(name) {
    this.tool.finish();
    this.tools[name].pointer = this.tool.pointer;
    this.toolName = name;
    this.changed();
  }

  /** Save a mask, which shows at once.
   * @param {Mask} mask @param {Partial<Pick<Edit, "origin" | "keyframe">> & {target?: Target}} [options] */
  commit(mask, { origin = "drawn", keyframe = null, target = this.target } = {}) {
    const rle = encode(mask);
    this.labels.decoded(rle, mask);
    this.preview = null;
    if (this.look.masks === "hidden") this.look.masks = "filled";
    this.activity++;
    this.app.saves.add({ ...target, rle, origin, keyframe, isFirstObject: !this.clip.has_objects, by: me() });
  }

  /** Bring the copy of the clip up to date, staying on the same frame. @param {News} news */
  adopt(news) {
    const { id } = this.frame;
    const [first, last] = news.frame_ids;
    const frames = Array.from(
      { length: last - first + 1 },
      (_, i) => this.clip.frames[this.positionOf(first + i)],
    );
    for (const frame of news.frames) frames[frame.id - first] = frame;
    const clip = { ...news, frames };
    this.labels.update(news);
    if (clip.frames.length !== this.clip.frames.length) this.anchor = null;
    this.clip = this.pictures.clip = clip;
    this.position = clamp(this.positionOf(id), 0, clip.frames.length - 1);
    if (!clip.objects.some((object) => object.id === this.objectId)) this.objectId = clip.objects[0].id;
  }
}
