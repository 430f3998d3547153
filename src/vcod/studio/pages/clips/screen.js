// The project's front page: its clips, its people, and what to do next.

/** @import {App} from "../app.js" */
/** @import {Overview, PersonProgress} from "../net/types.js" */
import { me, request } from "../net/http.js";
import { isActive, Watch } from "../net/watch.js";
import { Commands, command, grouped, keyCap } from "../ui/commands.js";
import { counted, h, oncePerPaint, redrawing } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { assignMany, editDetails } from "./details.js";
import { nextClipFor, statusOf } from "./status.js";
import { ClipTable, meter } from "./table.js";

const [BUSY_MS, IDLE_MS] = [500, 2000];

export class ListScreen {
  #watch = new Watch(() => this.#check());
  #fetched = "";
  #summary = h("section", { class: "card summary", "aria-label": "Next step" });
  #people = h("aside", { class: "people", "aria-label": "People" });
  #redraw = { summary: redrawing(this.#summary), people: redrawing(this.#people) };

  /** @param {App} app */
  static async open(app) {
    return new ListScreen(app, await request("GET", "clips"));
  }

  /** @param {App} app @param {Overview} overview */
  constructor(app, overview) {
    this.app = app;
    this.overview = overview;
    this.table = new ClipTable((clip) => editDetails(app.project, clip).then(() => this.#watch.now()));
    const commands = new Commands(
      this.#commands(),
      oncePerPaint(() => this.#watch.now()),
    );
    this.commands = commands;
    this.person = commands.button("person", { text: me(), kind: "quiet person" });
    this.table.filters.append(commands.button("assign", { text: "Assign…" }));
    const bar = h(
      "header",
      { class: "bar" },
      h("img", { src: "icon.svg", alt: "vcod", width: 26, height: 26 }),
      h("h1", { class: "grow clipped" }, app.project.name),
      ...[commands.button("undo"), commands.button("redo"), commands.button("help"), this.person],
      commands.button("add", { text: "Add videos" }),
      commands.button("export", { text: "Export" }),
    );
    const welcome = h(
      "div",
      { class: "blank" },
      icon("film"),
      h("h2", {}, "Add your first video"),
      h(
        "p",
        { class: "muted" },
        "Drop videos or pictures anywhere on this page. You mark an object on a few frames, a model fills in the rest, and you check its work.",
      ),
      commands.button("add", { text: "Choose videos", kind: "primary" }),
    );
    const list = h(
      "div",
      { class: "list" },
      h("div", {}, this.table.filters, this.table.element),
      this.#people,
    );
    const ondrop = (/** @type {DragEvent} */ { dataTransfer }) =>
      app.transfers.add([...(dataTransfer?.files ?? [])]);
    this.element = h(
      "div",
      { class: "overview", ondrop },
      bar,
      h("main", {}, this.#summary, app.transfers.element, welcome, list),
    );
  }

  start() {
    document.title = `${this.app.project.name} · vcod`;
    this.app.transfers.onChange = () => this.#watch.now();
    this.#show([]);
    this.#watch.now();
  }

  close() {
    this.#watch.stop();
  }

  /** @param {"frames" | "labelled" | "approved"} count */
  #total(count) {
    return this.overview.clips.reduce((sum, item) => sum + item[count], 0);
  }

  /** What the main button says and does. */
  get #next() {
    const { clips } = this.overview;
    const next = nextClipFor(clips);
    if (!clips.length) return { label: "Choose videos", run: () => this.app.transfers.chooseFiles() };
    if (!next) return { label: "Export the data set", run: () => this.#export() };
    const verb = statusOf(next) === "fresh" ? "Start" : "Continue";
    return { label: `${verb} ${next.clip.name}`, run: () => location.assign(`#/clip/${next.clip.id}`) };
  }

  #export() {
    return this.app.transfers.export(this.#total("approved"), this.#total("labelled"));
  }

  #commands() {
    const { app, table } = this;
    /** @type {() => unknown} */
    const help = () => this.commands.showHelp();
    return grouped("Clips", {
      next: command("Do the next step", "Enter", () => this.#next.run()),
      below: command("Next clip", "ArrowDown", () => table.moveFocus(1), { repeats: true }),
      above: command("Previous clip", "ArrowUp", () => table.moveFocus(-1), { repeats: true }),
      search: command("Search", "/", () => table.search.select()),
      add: command("Add videos", "A", () => app.transfers.chooseFiles(), { icon: "upload" }),
      assign: command("Assign the listed clips", "S", () => assignMany(app.project, table.listed)),
      export: command("Export a data set", "E", () => this.#export(), {
        icon: "download",
        enabled: () => this.#total("labelled") > 0,
      }),
      undo: command("Undo my last edit, in any clip", "Ctrl+Z", () => app.stepHistory("undo"), {
        icon: "undo",
        dimmed: () => !this.overview.history[0],
      }),
      redo: command("Redo", "Ctrl+Shift+Z Ctrl+Y", () => app.stepHistory("redo"), {
        icon: "redo",
        dimmed: () => !this.overview.history[1],
      }),
      person: command("Change person", "Shift+P", () => app.askName(), { icon: "person" }),
      help: command("Shortcuts", "?", help, { icon: "help" }),
    });
  }

  async #check() {
    try {
      const { version, jobs, others } = await request("GET", "pulse");
      const wanted = `${version} ${me()}`;
      if (wanted !== this.#fetched) this.overview = await request("GET", "clips");
      this.#fetched = wanted;
      this.app.report(null);
      this.app.transfers.show(jobs);
      this.#show(others);
      return jobs.some(isActive) ? BUSY_MS : IDLE_MS;
    } catch (error) {
      this.app.report(error);
      return IDLE_MS;
    }
  }

  /** @param {import("../net/types.js").Pulse["others"]} others */
  #show(others) {
    const { clips, people } = this.overview;
    this.app.project.people = people.map(({ name }) => name);
    this.element.classList.toggle("empty", !clips.length);
    this.person.lastChild?.replaceWith(h("span", { class: "clipped" }, me()));
    this.commands.refresh();
    this.table.show(clips, others);
    const [frames, labelled, approved] = [
      this.#total("frames"),
      this.#total("labelled"),
      this.#total("approved"),
    ];
    const finished = clips.filter((item) => statusOf(item) === "finished").length;
    const { label } = this.#next;
    this.#redraw.summary([frames, labelled, approved, finished, clips.length, label], () => [
      h(
        "div",
        { class: "grow" },
        h("h2", {}, `${finished.toLocaleString("en")} of ${counted(clips.length, "clip")} finished`),
        meter(approved, labelled, frames),
        h(
          "p",
          { class: "muted small" },
          `Of ${counted(frames, "frame")}, ${labelled.toLocaleString("en")} labelled and ${approved.toLocaleString("en")} approved`,
        ),
      ),
      h(
        "button",
        { id: "next", class: "primary", "data-key": "next", onclick: () => this.#next.run() },
        h("span", { class: "clipped" }, label),
        keyCap("Enter"),
      ),
    ]);
    this.#redraw.people(people, () => [
      h("h3", {}, "People"),
      ...people.map(personCard),
      !people.length && h("p", { class: "muted small" }, "Each person's masks and reviews are counted here."),
    ]);
  }
}

/** @param {PersonProgress} person */
function personCard({ name, drawn, chosen, reviewed, sent_back, clips_assigned, clips_finished }) {
  const counts = Object.entries({ drawn, chosen, reviewed, "sent back": sent_back }).filter(
    ([, count]) => count,
  );
  return h(
    "div",
    {},
    h("p", { class: "clipped" }, h("b", {}, name)),
    counts.length > 0 &&
      h(
        "p",
        { class: "muted small" },
        counts.map(([what, count]) => `${count.toLocaleString("en")} ${what}`).join(" · "),
      ),
    clips_assigned > 0 && meter(clips_finished, clips_finished, clips_assigned),
    clips_assigned > 0 &&
      h("p", { class: "muted small" }, `${clips_finished} of ${counted(clips_assigned, "clip")} finished`),
  );
}
