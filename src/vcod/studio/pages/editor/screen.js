// The screen on which one clip is labelled.

/** @import {App} from "../app.js" */
/** @import {News} from "../net/types.js" */
import { Stage } from "../stage/stage.js";
import { Commands } from "../ui/commands.js";
import { clamp, h, oncePerPaint } from "../ui/dom.js";
import { Actions } from "./actions.js";
import { Candidates } from "./candidates.js";
import { BRUSH_PIXELS, editorCommands, GESTURES } from "./commands.js";
import { Editor } from "./editor.js";
import { Guide } from "./guide.js";
import { GuideCard } from "./guide-card.js";
import { layOut } from "./layout.js";
import { ObjectList } from "./objects.js";
import { Status } from "./status.js";
import { fetchClip, Sync } from "./sync.js";
import { Timeline } from "./timeline.js";

const SETTLED_MS = 120;

export class EditorScreen {
  title = h("h1", { class: "clipped" });
  hint = h("p", { class: "grow muted small clipped" });
  #settling = 0;

  /** @param {App} app @param {number} clipId @param {number} frameNumber From 1, or NaN for the next step's. */
  static async open(app, clipId, frameNumber) {
    const screen = new EditorScreen(app, await fetchClip(clipId));
    const { editor } = screen;
    const { step, frames } = editor.clip;
    const position = frameNumber ? frameNumber - 1 : editor.positionOf(step.frame_id ?? 0);
    editor.go(clamp(position, 0, frames.length - 1), { objectId: step.object_id });
    return screen;
  }

  /** @param {App} app @param {News} clip */
  constructor(app, clip) {
    const editor = new Editor(app, clip);
    this.editor = editor;
    this.sync = new Sync(editor);
    this.actions = new Actions(editor, this.sync);
    this.guide = new Guide(editor, this.sync, this.actions);
    this.stage = new Stage(editor);
    this.card = new GuideCard(this.guide);
    this.candidates = new Candidates(editor);
    this.objects = new ObjectList(this.actions);
    this.timeline = new Timeline(editor);
    this.status = new Status(editor);
    this.commands = new Commands(editorCommands(this), () => editor.changed(), GESTURES);

    this.exclude = this.commands.button("exclude", { text: "Exclude" });
    this.reading = this.commands.button("reading", { text: "Not that? Try another", kind: "quiet small" });
    const oninput = () => Object.assign(editor.look, { brushPixels: this.slider.valueAsNumber });
    /** @type {HTMLInputElement} */
    this.slider = h("input", { type: "range", ...BRUSH_PIXELS, oninput });
    this.brushSize = h("label", { class: "row small muted" }, "Size", this.slider);
    this.element = h("div", { class: "editor" }, ...layOut(this));
  }

  start() {
    const { editor, sync } = this;
    editor.changed = oncePerPaint(() => this.element.isConnected && this.#update());
    editor.app.onSave = (label) => sync.noteSave(label);
    editor.app.isMidway = () => editor.tool.isMidway || editor.tools.wand.isBusy;
    editor.changed();
    sync.watch.now();
  }

  close() {
    const { editor } = this;
    editor.tool.finish();
    editor.player.pause();
    editor.player.flicker(false);
    editor.pictures.close();
    editor.app.onSave = () => {};
    this.sync.watch.stop();
    clearTimeout(this.#settling);
  }

  /** @returns {unknown} */
  showHelp() {
    return this.commands.showHelp();
  }

  #update() {
    const { editor } = this;
    const { clip, position, toolName } = editor;
    for (const part of [this.card, this.objects, this.timeline, this.status]) part.update();
    this.commands.refresh();
    document.title = `${clip.clip.name} · vcod`;
    this.title.textContent = clip.clip.name;
    this.hint.textContent = editor.tool.hint;
    this.exclude.textContent = editor.frame.excluded ? "Include" : "Exclude";
    this.reading.hidden = this.reading.disabled;
    this.brushSize.hidden = toolName !== "brush" && toolName !== "eraser";
    this.slider.valueAsNumber = editor.look.brushPixels;
    this.stage.paint();
    this.candidates.update();
    editor.tools.wand.prepare();

    // Not at every step, since browsers limit how often an address may change.
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => {
      const address = `#/clip/${clip.clip.id}/${position + 1}`;
      // The address changes a moment before the screen does, and must not be changed back.
      const isLeaving = location.hash.split("/")[2] !== String(clip.clip.id);
      if (location.hash !== address && !isLeaving && !editor.player.isPlaying) {
        history.replaceState(null, "", address);
      }
    }, SETTLED_MS);
  }
}
