// Footage in and data sets out, each shown as a card until it is dismissed.

/** @import {Job, ProjectInfo} from "../net/types.js" */
/** @import {Child} from "../ui/dom.js" */
import { address, me, request, upload } from "../net/http.js";
import { cancelJob, isActive, progressOf, taskOf } from "../net/watch.js";
import { checkbox, field, messageOf, openDialog, submitButton } from "../ui/dialog.js";
import { counted, fill, h, redrawing } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @type {Record<string, [name: string, use: string]>} */
const FORMATS = {
  msvcod: ["MSVCOD", "Keeps everything"],
  "moca-mask": ["MoCA-Mask", "One mask a frame"],
  davis: ["DAVIS", "Object ids in PNGs"],
  coco: ["COCO", "Instances by image"],
  ytvis: ["YouTube-VIS", "Instances by video"],
  yolo: ["YOLO", "Polygons, for training"],
  mots: ["MOTS", "Tracks, as text"],
  cvat: ["CVAT", "For labelling there"],
};

/** Outlives the list, so that an upload goes on while a clip is open. */
export class Transfers {
  element = h("div", { class: "transfers", role: "status" });
  /** Asks for news from the server. */
  onChange = () => {};
  /** @type {Map<Job, AbortController>} */
  #uploads = new Map();
  /** @type {Job[]} */
  #jobs = [];
  /** @type {Set<string>} */
  #dismissed = new Set(JSON.parse(sessionStorage.getItem("dismissed") ?? "[]"));
  /** @type {Map<string, HTMLElement>} */
  #meters = new Map();
  #redraw = redrawing(this.element);

  /** @param {ProjectInfo} project */
  constructor(project) {
    this.project = project;
  }

  get isUploading() {
    return [...this.#uploads.keys()].some(isActive);
  }

  chooseFiles() {
    const input = h("input", { type: "file", multiple: true, accept: this.project.suffixes.join() });
    input.onchange = () => this.add([...(input.files ?? [])]);
    input.click();
  }

  /** @param {File[]} files */
  add(files) {
    if (!files.length) return;
    const hasPictures = files.filter(({ type }) => type.startsWith("image/")).length > 1;
    return openDialog({
      title: `Add ${files.length > 1 ? counted(files.length, "file") : files[0].name}`,
      body: [
        field(
          "Frames to take per second of video",
          h("input", {
            type: "number",
            name: "fps",
            value: 6,
            min: 0.01,
            max: 1000,
            step: "any",
            required: true,
          }),
        ),
        checkbox("Start a new clip at each scene cut", "cut", true),
        hasPictures && checkbox("The pictures are unrelated stills, not frames of one clip", "stills"),
      ],
      buttons: [submitButton("Add")],
      submit: (form) => {
        this.#send(files, { fps: form.get("fps"), cut: form.has("cut"), stills: form.has("stills") });
      },
    });
  }

  /** @param {number} approved @param {number} labelled Counts of frames. */
  export(approved, labelled) {
    const formats = this.project.formats.map((value, index) => {
      const [name, use] = FORMATS[value] ?? [value, ""];
      const radio = h("input", { type: "radio", name: "to", value, checked: !index });
      return h("label", {}, radio, name, h("span", { class: "muted small" }, use));
    });
    return openDialog({
      title: "Export a data set",
      body: [
        h("p", { class: "muted" }, `It will hold the masks of the ${counted(approved, "approved frame")}.`),
        h("fieldset", { class: "choices", "aria-label": "Format" }, ...formats),
        labelled > approved &&
          checkbox(
            `Also include the ${counted(labelled - approved, "frame")} that nobody has approved`,
            "unapproved",
          ),
      ],
      buttons: [submitButton("Export")],
      submit: async (form) => {
        if (!approved && !form.has("unapproved")) throw new Error("No frame is approved yet.");
        await request("POST", "exports", {
          query: { to: form.get("to"), unapproved: form.has("unapproved") },
        });
        this.onChange();
      },
    });
  }

  /** @param {Job[]} jobs */
  show(jobs = this.#jobs) {
    this.#jobs = jobs;
    const shown = [
      ...jobs.filter(({ clip, person }) => clip === null && person === me()),
      ...this.#uploads.keys(),
    ].filter(({ id, state }) => state !== "cancelled" && !this.#dismissed.has(id));
    this.#redraw(
      shown.map((job) => [job.id, isActive(job)]),
      () => shown.map((job) => this.#card(job)),
    );
    for (const job of shown.filter(isActive)) {
      fill(
        this.#meters.get(job.id) ?? h("div"),
        h("p", { class: "muted small" }, taskOf(job)),
        progressOf(job),
      );
    }
  }

  /** @param {Job} job */
  #card(job) {
    const dismiss = () => {
      sessionStorage.setItem("dismissed", JSON.stringify([...this.#dismissed.add(job.id)]));
      this.show();
    };
    const cancel = () => (this.#uploads.has(job) ? this.#uploads.get(job)?.abort() : cancelJob(job));
    if (isActive(job)) {
      const meter = h("div", { class: "task" });
      this.#meters.set(job.id, meter);
      return h(
        "div",
        { class: "card" },
        h("div", { class: "grow" }, h("b", {}, job.title), meter),
        h("button", { onclick: cancel }, "Cancel"),
      );
    }
    const link =
      job.kind === "export" && job.result && address(`exports/${encodeURIComponent(job.result.name)}`);
    return h(
      "div",
      { class: "card" },
      h("div", { class: "grow" }, ...outcomeOf(job)),
      link && h("a", { class: "button primary", href: link, download: true }, icon("download"), "Download"),
      h("button", { class: "quiet", "aria-label": "Dismiss", onclick: dismiss }, icon("close")),
    );
  }

  /** One bad file does not stop the others. @param {File[]} files @param {Record<string, unknown>} query */
  async #send(files, query) {
    const id = [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(16)).join("");
    const megabytes = (/** @type {number} */ bytes) => Math.ceil(bytes / 1e6);
    const total = megabytes(files.reduce((sum, { size }) => sum + size, 0));
    const job = /** @type {Job} */ ({
      id,
      title: "Uploading",
      state: "running",
      task: "Megabytes",
      done: 0,
      total,
    });
    const stop = new AbortController();
    this.#uploads.set(job, stop);
    /** @type {string[]} */
    const failures = [];
    let sentBytes = 0;
    for (const file of files) {
      const onProgress = (/** @type {number} */ bytes) => {
        job.done = megabytes(sentBytes + bytes);
        this.show();
      };
      onProgress(0);
      const limit = this.project.max_upload_bytes;
      if (file.size > limit) failures.push(`${file.name} is larger than the limit of ${limit / 1e9} GB`);
      else if (!stop.signal.aborted) {
        await upload(address(`uploads/${id}`, { name: file.name }), file, onProgress, stop.signal).catch(
          (error) => failures.push(error.message),
        );
      }
      sentBytes += file.size;
    }
    const isWanted = !stop.signal.aborted && failures.length < files.length;
    const ending = isWanted
      ? request("POST", `uploads/${id}/import`, { query })
      : request("DELETE", `uploads/${id}`);
    await ending.catch((error) => failures.push(error.message));
    job.state = failures.length && !stop.signal.aborted ? "failed" : "cancelled";
    job.error = failures.join("\n");
    this.show();
    this.onChange();
  }
}

/** @param {Job} job @returns {Child[]} */
function outcomeOf({ kind, title, error, result }) {
  /** @param {string} text */
  const line = (text, tone = "muted") => h("p", { class: `${tone} small` }, text);
  if (error)
    return [
      h("b", {}, `${title} failed`),
      ...error.split("\n").map((text) => line(messageOf(text), "problem")),
    ];
  if (kind === "export") {
    const dropped =
      result.dropped.length > 0 && line(`This format cannot hold: ${result.dropped.join(", ")}.`);
    return [h("b", {}, `Exported ${counted(result.frames, "frame")}`), line(`In ${result.folder}`), dropped];
  }
  return [
    h("b", {}, `Added ${counted(result.clip_ids.length, "clip")}`),
    result.skipped.length > 0 && line(`Already in the project: ${result.skipped.join(", ")}`),
    ...result.failures.map((/** @type {string} */ text) => line(text, "problem")),
  ];
}
