// Where the editor's parts go.

/** @import {EditorScreen} from "./screen.js" */
import { field, options } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { schedule } from "./sync.js";

/** @param {EditorScreen} screen */
export function layOut(screen) {
  const { commands, status, card, candidates } = screen;
  /** @param {(keyof typeof commands.table)[]} names */
  const buttons = (...names) => names.map((name) => commands.button(name));
  /** @param {Partial<Record<keyof typeof commands.table, string>>} captions */
  const captioned = (captions) =>
    Object.entries(captions).map(([name, text]) =>
      commands.button(/** @type {keyof typeof captions} */ (name), { text, kind: "quiet" }),
    );
  const more = commands.menu(
    "More",
    ["copy", "clear", "propagate", "scan", "approveAll", "split", "merge", "nextClip", "person"],
    scheduleField(screen),
  );
  const bar = h(
    "header",
    { class: "bar" },
    h(
      "div",
      { class: "row grow" },
      commands.button("list", { text: "Clips", kind: "quiet" }),
      screen.title,
      ...buttons("details"),
    ),
    card.stages,
    h(
      "div",
      { class: "row grow end" },
      status.others,
      status.saving,
      ...buttons("undo", "redo", "help"),
      more,
    ),
  );
  const rail = h(
    "div",
    { class: "rail", role: "group", "aria-label": "Tools" },
    ...captioned({ wand: "Click", brush: "Brush", eraser: "Eraser", polygon: "Polygon", pan: "Pan" }),
    h("hr"),
    ...captioned({ boost: "Contrast", flicker: "Flicker", neighbours: "Ghosts", masks: "Masks" }),
    h("hr"),
    ...captioned({ object: "Close up", fit: "Fit" }),
  );
  const transport = h(
    "div",
    { class: "row transport" },
    h("div", { class: "row tight" }, ...buttons("previous", "play", "following")),
    status.place,
    status.label,
    ...buttons("flag"),
    commands.button("absent", { text: "Not visible" }),
    screen.exclude,
    commands.button("sendBack", { text: "Send back" }),
    commands.button("approve", { text: "Approve" }),
  );
  /** @param {string} title @param {HTMLElement[]} controls @param {HTMLElement} body */
  const section = (title, controls, body) =>
    h(
      "section",
      { "aria-label": title },
      h("div", { class: "row tight" }, h("h3", { class: "grow" }, title), ...controls),
      body,
    );
  screen.stage.element.append(status.remarks, candidates.large);
  return [
    bar,
    rail,
    h(
      "main",
      {},
      h("div", { class: "row options" }, screen.hint, screen.reading, screen.brushSize),
      screen.stage.element,
      transport,
      screen.timeline.element,
    ),
    h(
      "aside",
      { class: "panel" },
      card.element,
      section("Candidates", buttons("compare"), candidates.small),
      section(
        "Objects",
        [...buttons("removeObject"), commands.button("addObject", { text: "Add", kind: "quiet" })],
        screen.objects.element,
      ),
    ),
  ];
}

/** @param {EditorScreen} screen */
function scheduleField({ sync }) {
  const onchange = () => {
    localStorage.setItem("schedule", select.value);
    sync.refresh();
  };
  /** @type {[string, string][]} */
  const schedules = [
    ["guided", "Where the model is least sure"],
    ["paper", "On every sixth frame, as in the paper"],
  ];
  const select = h("select", { onchange }, ...options(schedules, schedule()));
  return field("Ask me for keyframes", select);
}
