// The card that says what to do next, and the four steps above it.

/** @import {Guide} from "./guide.js" */
import { cancelJob, progressOf, taskOf } from "../net/watch.js";
import { keyCap } from "../ui/commands.js";
import { h, redrawing } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

const STAGES = ["Mark", "Correct", "Choose", "Review"];

export class GuideCard {
  element = h("section", { class: "guide", "aria-label": "Next step" });
  stages = h("ol", { class: "stages", "aria-label": "Steps" });
  #task = h("div", { class: "task" });
  #redraw = redrawing(this.element);
  #redrawTask = redrawing(this.#task);
  #redrawStages = redrawing(this.stages);

  /** @param {Guide} guide */
  constructor(guide) {
    this.guide = guide;
  }

  update() {
    const { guide } = this;
    const { editor, sync } = guide;
    const { step } = editor.clip;
    const reached = step.kind === "done" ? STAGES.length + 1 : step.stage;
    this.#redrawStages(reached, () =>
      STAGES.map((name, index) => {
        const [isPast, isNow] = [index + 1 < reached, index + 1 === reached];
        const mark = h("span", {}, isPast ? icon("check") : `${index + 1}`);
        return h("li", { class: isPast && "past", "aria-current": isNow ? "step" : null }, mark, name);
      }),
    );
    const { job } = sync;
    this.element.dataset.step = job ? "working" : sync.isStale ? "stale" : step.kind;
    if (job) {
      this.#redrawTask(taskOf(job), () => [h("p", { class: "small clipped" }, taskOf(job)), progressOf(job)]);
      return this.#redraw(job.id, () => [
        h("h2", {}, job.kind === "scan" ? "Searching the clip" : "Following the object"),
        h("p", { class: "text" }, "You can go on drawing meanwhile."),
        this.#task,
        h("footer", {}, h("button", { class: "grow", onclick: () => cancelJob(job) }, "Cancel", keyCap("K"))),
      ]);
    }
    const { title, text, primary, other } = guide.advice;
    const runOther = async () => {
      await guide.advice.other?.run();
      editor.changed();
    };
    this.#redraw([title, text, primary.label, other?.label], () => [
      h("h2", { "aria-live": "polite" }, title),
      h("p", { class: "text" }, text),
      h(
        "footer",
        {},
        h(
          "button",
          { id: "next", class: "primary grow", "data-key": "next", onclick: () => guide.proceed() },
          primary.label,
          keyCap("Enter"),
        ),
        other && h("button", { class: "quiet", "data-key": "other", onclick: runOther }, other.label),
      ),
    ]);
  }
}
