// The list of clips and its filters. Rows are made a page at a time, as they are scrolled to.

/** @import {ClipInfo, ClipProgress, Pulse} from "../net/types.js" */
import { me, pictureUrl } from "../net/http.js";
import { options } from "../ui/dialog.js";
import { counted, h, redrawing } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { STATUSES, statusOf } from "./status.js";

const PAGE_ROWS = 40;
const THUMBNAIL_PIXELS = 160;
const COLUMNS = ["Clip", "Attributes", "Progress", "Status", "Assignee"];

export class ClipTable {
  /** @type {ClipProgress[]} */
  #clips = [];
  /** @type {Pulse["others"]} */
  #others = [];
  /** @type {Map<string, HTMLElement>} By what they show, so that an unchanged row keeps its picture. */
  #rows = new Map();
  #limit = PAGE_ROWS;
  #refilter = () => {
    this.#limit = PAGE_ROWS;
    this.show();
  };
  search = h("input", {
    type: "search",
    class: "grow",
    placeholder: "Search names and attributes",
    "aria-label": "Search",
    oninput: this.#refilter,
  });
  #status = h(
    "select",
    { "aria-label": "Status", onchange: this.#refilter },
    ...options([["", "Any status"]]),
    ...Object.entries(STATUSES).map(([value, { name }]) => h("option", { value }, name)),
  );
  #assignee = h("select", { "aria-label": "Assignee", onchange: this.#refilter });
  #count = h("p", { class: "muted small" });
  filters = h("div", { class: "row filters" }, this.search, this.#status, this.#assignee, this.#count);
  #body = h("tbody");
  #end = h("p", { class: "end muted" });
  element = h(
    "div",
    { class: "clips" },
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, ...COLUMNS.map((name) => h("th", {}, name)), h("td"))),
      this.#body,
    ),
    this.#end,
  );
  #redraw = redrawing(this.#body);
  #redrawAssignees = redrawing(this.#assignee);

  /** @param {(clip: ClipInfo) => unknown} onEdit */
  constructor(onEdit) {
    this.onEdit = onEdit;
    this.search.onkeydown = (event) => {
      if (event.key === "Enter") this.#body.querySelector("a")?.click();
      if (event.key !== "Escape") return;
      event.preventDefault(); // It hands the keys back to the list, and keeps the search.
      this.search.blur();
    };
    new IntersectionObserver(([{ isIntersecting }]) => {
      if (!isIntersecting || this.#limit >= this.listed.length) return;
      this.#limit += PAGE_ROWS;
      this.show();
    }).observe(this.#end);
  }

  get listed() {
    const words = this.search.value.normalize().toLowerCase().split(/\s+/);
    const [status, assignee] = [this.#status.value, this.#assignee.value];
    return this.#clips.filter((item) => {
      const text = [item.clip.name, ...Object.values(item.clip.attributes)]
        .join(" ")
        .normalize()
        .toLowerCase();
      const isWanted =
        (!status || statusOf(item) === status) && (!assignee || assignee === `=${item.clip.assignee ?? ""}`);
      return isWanted && words.every((word) => text.includes(word));
    });
  }

  /** @param {number} step */
  moveFocus(step) {
    const links = [...this.#body.querySelectorAll("a")];
    links[Math.max(0, links.findIndex((link) => link.matches(":focus")) + step)]?.focus();
  }

  show(clips = this.#clips, others = this.#others) {
    [this.#clips, this.#others] = [clips, others];
    const names = [...new Set([me(), ...clips.flatMap(({ clip }) => clip.assignee ?? [])])];
    const chosen = this.#assignee.value;
    this.#redrawAssignees(names, () => [
      ...options(
        [
          ["", "Anyone's"],
          ["=", "Unassigned"],
        ],
        chosen,
      ),
      ...names.flatMap((name) => options([[`=${name}`, name === me() ? "Mine" : name]], chosen)),
    ]);
    const { listed } = this;
    this.#count.textContent = counted(listed.length, "clip");
    this.#end.textContent = listed.length ? "" : "No clip matches these filters.";
    const rows = new Map();
    for (const item of listed.slice(0, this.#limit)) {
      const ids = [item.first_frame_id, item.first_frame_id + item.frames + item.excluded];
      const present = others
        .filter(({ frame_id }) => frame_id >= ids[0] && frame_id < ids[1])
        .map(({ name }) => name);
      const key = JSON.stringify([item, present]);
      rows.set(key, this.#rows.get(key) ?? this.#row(item, present));
    }
    this.#rows = rows;
    this.#redraw([...rows.keys()], () => [...rows.values()]);
  }

  /** @param {ClipProgress} item @param {string[]} present */
  #row(item, present) {
    const { clip, frames, approved, labelled, objects } = item;
    const { name, tone } = STATUSES[statusOf(item)];
    const facts = [
      counted(frames, clip.stills ? "still" : "frame"),
      objects > 0 && counted(objects, "object"),
      present.length > 0 && `open: ${present.join(", ")}`,
    ];
    const link = h(
      "a",
      { class: "row", href: `#/clip/${clip.id}`, "data-key": `open-${clip.id}` },
      h("img", { loading: "lazy", src: pictureUrl(item.first_frame_id, THUMBNAIL_PIXELS), alt: "" }),
      h(
        "div",
        {},
        h("p", { class: "clipped", title: clip.name }, h("b", {}, clip.name)),
        h("p", { class: "muted small clipped" }, facts.filter(Boolean).join(" · ")),
      ),
    );
    const chips = Object.entries(clip.attributes)
      .filter(([key]) => key !== "source")
      .map(([key, value]) => h("span", { class: "chip clipped", title: `${key}: ${value}` }, value));
    const edit = {
      class: "quiet",
      title: "Details",
      "aria-label": `Details of ${clip.name}`,
      "data-key": `edit-${clip.id}`,
    };
    return h(
      "tr",
      {},
      h("td", {}, link),
      h("td", {}, h("div", { class: "chips" }, ...chips)),
      h(
        "td",
        {},
        meter(approved, labelled, frames),
        h("p", { class: "muted small" }, `${approved} of ${frames} approved`),
      ),
      h("td", {}, h("span", { class: "chip", "--tone": tone }, name)),
      h("td", { class: clip.assignee ? "clipped" : "muted" }, clip.assignee ?? "–"),
      h("td", {}, h("button", { ...edit, onclick: () => this.onEdit(clip) }, icon("edit"))),
    );
  }
}

/** A bar of approved frames within labelled ones. @param {number} approved @param {number} labelled @param {number} total */
export const meter = (approved, labelled, total) =>
  h("div", {
    class: "meter",
    title: `${labelled} labelled, ${approved} approved`,
    "--approved": `${(100 * approved) / (total || 1)}%`,
    "--labelled": `${(100 * labelled) / (total || 1)}%`,
  });
