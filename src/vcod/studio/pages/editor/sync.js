// Keeps the editor's copy of the clip up to date with models, other people and its own saves.

/** @import {Job, Label, News} from "../net/types.js" */
/** @import {Editor} from "./editor.js" */
import { me, request } from "../net/http.js";
import { isActive, Watch } from "../net/watch.js";
import { toast } from "../ui/dialog.js";

const [BUSY_MS, IDLE_MS] = [400, 1000];

export const schedule = () => localStorage.getItem("schedule") ?? "guided";

/** @param {number} clipId @returns {Promise<News>} */
export const fetchClip = (clipId, since = 0) =>
  request("GET", `clips/${clipId}`, { query: { schedule: schedule(), since } });

export class Sync {
  /** @type {(ended: Job[]) => void} Called after each check, with this tab's jobs that have just ended. */
  onCheck = () => {};
  watch = new Watch(() => this.#check());
  /** @type {Set<string>} */
  #started = new Set();
  /** Counts of the refreshes that were asked for, and of those that the copy answers. */
  #asked = 0;
  #answered = 0;
  #isBehind = false;
  #changesUnderWay = 0;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** What the models are doing to this clip, for anyone. */
  get job() {
    return this.editor.pulse.jobs.find((job) => job.clip === this.editor.clip.clip.id && isActive(job));
  }

  /** Whether the clip's next step is known to be out of date. */
  get isStale() {
    const isChanging = this.#changesUnderWay > 0 || this.editor.app.saves.queue.length > 0;
    return isChanging || this.#isBehind || this.#asked !== this.#answered;
  }

  refresh() {
    this.#asked++;
    return this.watch.now();
  }

  /** @param {Label} [label] */
  noteSave(label) {
    // A copy that was read after the save has it already, or something newer.
    if (label && label.revision > this.editor.clip.version) this.editor.labels.put(label);
    this.#asked++;
    if (!this.editor.app.saves.queue.length) this.watch.now();
    this.editor.changed();
  }

  /** Make a change on the server, in its turn after the masks, and read what it led to.
   * @template Result @param {() => Promise<Result>} work */
  async change(work) {
    this.#changesUnderWay++;
    try {
      await this.settle();
      return await work();
    } finally {
      this.#changesUnderWay--;
      await this.refresh();
    }
  }

  /** A change that is one request. @param {Parameters<typeof request>} call */
  act(...call) {
    return this.change(() => request(...call));
  }

  /** Waits until everything that was drawn is saved. */
  settle() {
    return this.editor.app.saves.settled();
  }

  /** @param {"propagate" | "scan"} kind */
  start(kind) {
    return this.change(async () => {
      const path = `clips/${this.editor.clip.clip.id}/${kind}`;
      this.#started.add((await request("POST", path, { query: { schedule: schedule() } })).id);
    });
  }

  async #check() {
    const { editor } = this;
    const asked = this.#asked;
    try {
      const pulse = await request("GET", "pulse", {
        query: { clip: editor.clip.clip.id, frame: editor.frame.id },
      });
      this.#isBehind = pulse.version !== editor.clip.version;
      if ((this.#isBehind || asked !== this.#answered) && (await this.#reload())) {
        [this.#answered, this.#isBehind] = [asked, false];
      }
      editor.pulse = pulse;
      editor.app.report(null);
      this.onCheck(editor.pulse.jobs.filter((job) => !isActive(job) && this.#started.delete(job.id)));
    } catch (error) {
      editor.app.report(error);
    }
    editor.changed();
    return this.job ? BUSY_MS : IDLE_MS;
  }

  /** Returns whether the newer copy was taken. */
  async #reload() {
    const { editor } = this;
    const { labels } = editor;
    const changes = labels.changes;
    const news = await fetchClip(editor.clip.clip.id, editor.clip.version);
    // The answer may be older than a save since, and a stroke must end on the mask that it began on.
    if (labels.changes !== changes || editor.tool.draft) return false;
    const { label: before, frame, objectId } = editor;
    editor.adopt(news);
    const after = labels.get(frame.id, objectId);
    if (after && after.rle !== before?.rle && after.origin !== "model-labelled" && after.author !== me()) {
      toast(`This mask is now the one that ${after.author} saved.`);
    }
    return true;
  }
}
