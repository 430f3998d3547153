// Turns the clip's next step into one button, and carries the person on to the step after it.

/** @import {Job} from "../net/types.js" */
/** @import {Actions} from "./actions.js" */
/** @import {Editor} from "./editor.js" */
/** @import {Sync} from "./sync.js" */
import { nextClipFor } from "../clips/status.js";
import { boxAround, emptyMask, isEmpty } from "../mask/mask.js";
import { decode } from "../mask/rle.js";
import { me, request } from "../net/http.js";
import { showError, toast } from "../ui/dialog.js";

/** @typedef {{label: string, run: () => unknown}} Choice */
/** @typedef {{title: string, text: string, primary: Choice, other?: Choice}} Advice */

const TITLES = {
  reference: "Mark the object",
  propagate: "Spread it through the clip",
  draw: "Correct a keyframe",
  fix: "Fix what was sent back",
  review: "Review",
  done: "This clip is finished",
};

export class Guide {
  /** @type {number | null} The editor's `activity` when the person asked to be taken on. */
  #following = null;
  /** @type {number | null} What `#following` becomes if the propagation succeeds. */
  #resumeAt = null;
  #isBusy = false;

  /** @param {Editor} editor @param {Sync} sync @param {Actions} actions */
  constructor(editor, sync, actions) {
    this.editor = editor;
    this.sync = sync;
    this.actions = actions;
    sync.onCheck = (ended) => {
      for (const job of ended) this.#conclude(job);
      this.#advance();
    };
  }

  /** @returns {Advice} */
  get advice() {
    const { proposal, clip } = this.editor;
    if (proposal) return this.#adviceOn(proposal);
    return { title: TITLES[clip.step.kind], text: this.#wording(), ...this.#choices() };
  }

  #wording() {
    const { clip, label, labels } = this.editor;
    const { kind, message, frame_id, object_id } = clip.step;
    if (kind === "propagate" && label?.is_keyframe) return `Touch up this mask until it fits. ${message}`;
    if (kind === "fix" && labels.get(frame_id ?? 0, object_id ?? 0)?.reviewer === me()) {
      return `${message}\nTo go on reviewing instead, use Approve (A) and Send back (S).`;
    }
    return message;
  }

  /** @returns {Pick<Advice, "primary" | "other">} */
  #choices() {
    const { editor, sync, actions } = this;
    const { kind, frame_id, object_id } = editor.clip.step;
    /** A choice that leads on to the next step. @param {string} label @param {() => unknown} [first] */
    const onward = (label, first) => ({ label, run: () => this.#follow(first) });
    if (kind === "propagate") return { primary: onward("Propagate") };
    if (kind === "done") {
      const primary = { label: "Open the next clip", run: () => this.openNextClip() };
      return { primary, other: { label: "Back to all clips", run: leave } };
    }
    if (kind !== "review" && object_id && object_id !== editor.objectId) {
      return { primary: onward(`Go to object ${object_id}`) };
    }
    if (kind === "reference" && !editor.labels.rle(editor.frame.id, editor.objectId)) {
      const away = () => editor.commit(emptyMask(editor.frame), { keyframe: true });
      const primary = { label: "Find it for me", run: () => sync.start("scan") };
      return { primary, other: onward("There is nothing to mark", away) };
    }
    if (frame_id !== editor.frame.id)
      return { primary: onward(`Go to frame ${editor.positionOf(frame_id ?? 0) + 1}`) };
    if (kind === "review") {
      const primary = onward("Approve frame", () => actions.approve([editor.frame]));
      return { primary, other: { label: "Approve all…", run: () => actions.approveAll() } };
    }
    const absent = onward("It is not visible", () => actions.markAbsent());
    const keep = onward("It looks right", () =>
      editor.commit(editor.mask, { origin: "chosen", keyframe: true }),
    );
    return isEmpty(editor.mask) ? { primary: absent } : { primary: keep, other: absent };
  }

  /** Press the main button. It never passes judgement on something that the person has not been shown. */
  async proceed() {
    const { editor, sync } = this;
    if (this.#isBusy) return;
    if (editor.tool.isMidway) return editor.tool.finish();
    this.#isBusy = true;
    try {
      const { wand } = editor.tools;
      if (wand.isBusy || sync.isStale || sync.job) await this.#follow(() => wand.settled());
      else if (editor.isLoaded) await this.advice.primary.run();
    } finally {
      this.#isBusy = false;
    }
  }

  async openNextClip() {
    const next = nextClipFor((await request("GET", "clips")).clips, this.editor.clip.clip.id);
    if (next) location.hash = `#/clip/${next.clip.id}`;
    else leave();
  }

  /** @param {NonNullable<Editor["proposal"]>} proposal @returns {Advice} */
  #adviceOn({ frameId, objectId, mask }) {
    const { editor } = this;
    const position = editor.positionOf(frameId);
    const use = () => {
      editor.proposal = null;
      editor.commit(mask, { origin: "chosen", keyframe: true });
    };
    const isThere = position === editor.position && objectId === editor.objectId;
    return {
      title: "Is this the object?",
      text: "The detector found the outlined shape. You can refine it after taking it.",
      primary: isThere
        ? { label: "Use this mask", run: use }
        : { label: `Go to frame ${position + 1}`, run: () => this.#visit(frameId, objectId) },
      other: { label: "No, discard it", run: () => Object.assign(editor, { proposal: null }) },
    };
  }

  /** @param {() => unknown} [first] */
  async #follow(first) {
    const before = this.editor.position;
    await first?.();
    await this.sync.settle();
    this.#following = this.editor.position === before ? this.editor.activity : null;
    if (this.sync.isStale) await this.sync.watch.now();
    else this.#advance();
  }

  /** Propagate if that is next, and then go to the frame that needs a person, unless they have moved on. */
  #advance() {
    const { editor, sync } = this;
    const { step } = editor.clip;
    if (step.kind !== "reference") editor.proposal = null;
    if (this.#following !== editor.activity || sync.isStale || sync.job || editor.tool.isMidway) return;
    const activity = this.#following;
    this.#following = null;
    if (step.kind !== "propagate") {
      if (step.frame_id) this.#visit(step.frame_id, step.object_id);
      return;
    }
    this.#resumeAt = activity;
    sync.start("propagate").catch(showError);
  }

  /** @param {Job} job */
  #conclude({ kind, state, error, result }) {
    const { editor } = this;
    if (error) showError(error);
    if (kind === "propagate") this.#following = state === "done" ? (this.#following ?? this.#resumeAt) : null;
    if (kind !== "scan" || state !== "done") return;
    if (editor.clip.step.kind !== "reference")
      return toast("The search is done. Anything that it found is flagged.");
    if (!result)
      return toast("The detector found nothing. Flicker (F) and contrast (C) may show the object.");
    const objectId = editor.clip.step.object_id ?? editor.objectId;
    editor.proposal = { frameId: result.frame_id, objectId, mask: decode(result.rle) };
    if (!editor.tool.isMidway) this.#visit(result.frame_id, objectId);
  }

  /** A zoomed view follows the object. @param {number} frameId @param {number | null} objectId */
  #visit(frameId, objectId) {
    const { editor } = this;
    editor.player.pause();
    editor.go(editor.positionOf(frameId), { objectId });
    const box = boxAround([editor.proposal?.mask ?? editor.mask]);
    if (box) editor.view.reveal(box);
  }
}

export function leave() {
  location.hash = "#/";
}
