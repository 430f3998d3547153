// What outlives a screen: the project, the person, and the masks that are not saved yet.

/** @import {Label, ProjectInfo} from "./net/types.js" */
/** @import {RequestError} from "./net/http.js" */
import { Transfers } from "./clips/transfers.js";
import { resolveConflict } from "./editor/conflict.js";
import { become, me, request } from "./net/http.js";
import { Saves } from "./net/saves.js";
import { messageOf, openDialog, submitButton, textField, textIn, toast } from "./ui/dialog.js";
import { counted, h, redrawing } from "./ui/dom.js";

export class App {
  /** @type {(label?: Label) => void} The open screen's listener to saves. */
  onSave = () => {};
  /** Whether the open screen holds work that is not a mask yet. */
  isMidway = () => false;
  /** @type {unknown} Why the last poll failed, if it did. */
  #trouble = null;
  /** @type {Promise<unknown>} The last undo or redo, which the next must not overtake. */
  #stepped = Promise.resolve();
  #banner = redrawing(/** @type {HTMLElement} */ (document.getElementById("banner")));

  /** @param {ProjectInfo} project */
  constructor(project) {
    this.project = project;
    this.transfers = new Transfers(project);
    this.saves = new Saves(`unsaved-${project.key}`, resolveConflict);
    this.saves.onChange = (label) => {
      this.onSave(label);
      this.#showBanner();
    };
    addEventListener("beforeunload", (event) => {
      if (this.saves.queue.length || this.isMidway() || this.transfers.isUploading) event.preventDefault();
    });
    const { length } = this.saves.queue;
    if (length) toast(`Recovered ${counted(length, "edit")} from a tab that was closed before saving.`);
  }

  /** @param {unknown} trouble Null once all is well again. */
  report(trouble) {
    this.#trouble = trouble;
    this.#showBanner();
  }

  askName() {
    return openDialog({
      title: me() ? "Change person" : "Welcome to the studio",
      required: !me(),
      body: [
        h(
          "p",
          { class: "muted" },
          "Your name goes on your masks and reviews, and your undo history is your own.",
        ),
        textField("Your name", "name", me(), this.project.people, true),
      ],
      buttons: [submitButton("Continue")],
      submit: async (form) => {
        await request("GET", "pulse", { by: textIn(form, "name") }); // The server judges what a name can be.
        become(textIn(form, "name"));
      },
    });
  }

  /** @param {"undo" | "redo"} way @param {number} [clip] Limits it to one clip's edits.
   * @returns {Promise<{frame_id: number | null, object_id: number | null} | null>} */
  async stepHistory(way, clip) {
    const asked = this.#stepped
      .then(() => this.saves.settled())
      .then(() => request("POST", `history/${way}`, { query: { clip } }));
    this.#stepped = asked.catch(() => {});
    const step = await asked;
    const kept = step?.kept.length ? ` Kept ${counted(step.kept.length, "mask")} that changed since.` : "";
    toast(step ? `${way === "undo" ? "Undid" : "Redid"} “${step.action}”.${kept}` : `Nothing to ${way}.`);
    return step;
  }

  #showBanner() {
    const { saves } = this;
    const { failure, queue } = saves;
    const cause = failure ?? this.#trouble;
    this.#banner([String(cause), failure && queue.length], () => {
      if (!cause) return [];
      const lead = failure ? `${counted(queue.length, "edit")} not saved yet.` : "Not up to date.";
      return [
        h("p", {}, h("b", {}, lead), ` ${messageOf(cause).replace(/\.$/, "")}. Trying again…`),
        failure && h("button", { onclick: () => saves.retry() }, "Retry now"),
        failure && isRefusal(failure) && h("button", { onclick: () => saves.discard() }, "Discard this mask"),
      ];
    });
  }
}

/** Whether waiting is unlikely to help, as when someone has removed the object. @param {RequestError} error */
const isRefusal = ({ status }) => [400, 404, 413, 422].includes(status);
