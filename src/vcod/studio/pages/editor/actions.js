// What a person can do to the selected frames and to the clip, besides drawing.

/** @import {Frame} from "../net/types.js" */
/** @import {Editor} from "./editor.js" */
/** @import {Sync} from "./sync.js" */
import { emptyMask } from "../mask/mask.js";
import { request } from "../net/http.js";
import { field, openDialog, submitButton, textIn, toast } from "../ui/dialog.js";
import { counted, h } from "../ui/dom.js";

export class Actions {
  /** @param {Editor} editor @param {Sync} sync */
  constructor(editor, sync) {
    this.editor = editor;
    this.sync = sync;
  }

  get #clipPath() {
    return `clips/${this.editor.clip.clip.id}`;
  }

  /** Whether the guide is asking for this very mask. */
  get isAskedFor() {
    const { clip, frame, objectId } = this.editor;
    return clip.step.kind === "draw" && clip.step.frame_id === frame.id && clip.step.object_id === objectId;
  }

  /** Every object on these frames. @param {Frame[]} frames */
  async approve(frames) {
    const seen = await this.#seen(
      frames,
      this.editor.clip.objects.map(({ id }) => id),
    );
    await this.sync.act("POST", "approvals", { body: { seen } });
  }

  async approveAndStep() {
    const { editor } = this;
    const { stretch, activity } = editor;
    await this.approve(stretch);
    if (editor.activity === activity) editor.go(editor.positionOf(stretch[stretch.length - 1].id) + 1);
  }

  approveAll() {
    const { labels, clip } = this.editor;
    const { flags, objects } = clip;
    const frames = clip.frames.filter((frame) =>
      objects.every(({ id }) => labels.stateOf(frame, id) !== "returned"),
    );
    const returned =
      frames.length < clip.frames.length && h("p", {}, "Frames that were sent back stay as they are.");
    const warning = flags.length
      ? ` The clip still has ${counted(flags.length, "flag")}, which N steps through.`
      : "";
    return openDialog({
      title: "Approve the whole clip?",
      body: [
        h("p", {}, `Approved masks go into exports and training, so play the clip through first.${warning}`),
        returned,
      ],
      buttons: [submitButton("Approve")],
      submit: () => this.approve(frames),
    });
  }

  async sendBack() {
    const seen = await this.#seen(this.editor.stretch, [this.editor.objectId]);
    await openDialog({
      title: `Send back object ${this.editor.objectId} on ${counted(seen.length, "frame")}`,
      body: [
        field(
          "What needs fixing?",
          h("input", { name: "comment", required: true, maxlength: 2000, autocomplete: "off" }),
        ),
      ],
      buttons: [submitButton("Send back")],
      submit: (form) =>
        this.sync.act("POST", "returns", { body: { seen, comment: textIn(form, "comment") } }),
    });
  }

  /** On a frame that the guide asks for, absence is a keyframe, and so spreads to the frames around. */
  async markAbsent() {
    const { editor } = this;
    const { stretch, objectId, labels } = editor;
    editor.tool.cancel();
    if (stretch.length === 1) return editor.commit(emptyMask(editor.frame), { keyframe: this.isAskedFor });
    await this.sync.settle();
    const revisions = stretch.map(({ id }) => [id, labels.get(id, objectId)?.revision ?? 0]);
    await this.sync.act("POST", "absences", { body: { object_id: objectId, revisions } });
  }

  async clear() {
    const { frame, objectId } = this.editor;
    const [[, , revision]] = await this.#seen([frame], [objectId]);
    await this.sync.act("DELETE", `frames/${frame.id}/labels/${objectId}`, { query: { revision } });
  }

  copyPrevious() {
    const { editor } = this;
    const mask = editor.maskAt(editor.position - 1, editor.objectId);
    if (mask) editor.commit(mask);
  }

  async toggleExcluded() {
    const { stretch, frame } = this.editor;
    const ends = { first_frame_id: stretch[0].id, last_frame_id: stretch[stretch.length - 1].id };
    await this.sync.act("POST", "exclusions", { body: { ...ends, excluded: !frame.excluded } });
  }

  async split() {
    await this.sync.act("POST", `frames/${this.editor.frame.id}/split`);
    toast("The frames from there on are now a clip of their own.");
  }

  async merge() {
    await this.sync.act("POST", `${this.#clipPath}/merge`);
    toast("Joined the next clip to this one.");
  }

  async addObject() {
    const { editor } = this;
    const objectId = await this.sync.change(async () => {
      await this.sync.refresh();
      // The list shows object 1 before it exists.
      if (!editor.clip.has_objects) await request("POST", `${this.#clipPath}/objects`);
      return request("POST", `${this.#clipPath}/objects`);
    });
    editor.go(editor.position, { objectId });
  }

  /** @param {number} objectId @param {string} category */
  async setCategory(objectId, category) {
    if (!this.editor.clip.has_objects) await this.sync.act("POST", `${this.#clipPath}/objects`);
    await this.sync.act("PATCH", `${this.#clipPath}/objects/${objectId}`, { body: { category } });
  }

  removeObject() {
    const { objectId } = this.editor;
    return openDialog({
      title: `Remove object ${objectId} from every frame?`,
      body: [h("p", {}, "Undo brings it back. To take it off this frame alone, use Not visible.")],
      buttons: [submitButton("Remove object", undefined, "danger")],
      submit: () => this.sync.act("DELETE", `${this.#clipPath}/objects/${objectId}`),
    });
  }

  /** Goes to where the change is. @param {"undo" | "redo"} way */
  async stepHistory(way) {
    const { editor } = this;
    if (editor.tool.isMidway) return editor.tool.cancel();
    await this.sync.change(async () => {
      const step = await editor.app.stepHistory(way, editor.clip.clip.id);
      if (step?.frame_id) editor.go(editor.positionOf(step.frame_id), { objectId: step.object_id });
    });
  }

  /** The revisions that are on screen now, counting the masks that are still to be saved.
   * @param {Frame[]} frames @param {number[]} objectIds */
  async #seen(frames, objectIds) {
    const { labels, app, tool } = this.editor;
    tool.finish();
    const shown = frames
      .filter(({ excluded }) => !excluded)
      .flatMap(({ id }) =>
        objectIds.map((objectId) => app.saves.latest(id, objectId) ?? labels.get(id, objectId)),
      );
    await app.saves.settled();
    const seen = shown
      .map((item) => (item && "frame" in item ? item.saved : item))
      .flatMap((label) => (label ? [[label.frame_id, label.object_id, label.revision]] : []));
    if (!seen.length) throw new Error("There is no mask here yet.");
    return seen;
  }
}
