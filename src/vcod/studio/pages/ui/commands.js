// A screen has one table of commands. Its keys, its buttons and its help overlay are all made from that.

/** @import {IconName} from "./icons.js" */
import { openDialog, showError } from "./dialog.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

/**
 * @typedef {object} Command
 * @property {string} [group]
 * @property {string} label
 * @property {string[]} keys Such as `B`, `Shift+ArrowLeft` or `Ctrl+Z`, where Ctrl also stands for ⌘.
 * @property {() => unknown} run
 * @property {IconName} [icon]
 * @property {() => boolean} [enabled]
 * @property {() => boolean} [dimmed] Its button is off but its key works, as the page may be behind the server.
 * @property {() => boolean} [active] For tools and switches.
 * @property {boolean} [repeats] Whether holding the key runs it again.
 */

/** @param {string} label @param {string} keys With spaces between them. @param {() => unknown} run
 * @param {Partial<Command>} [more] @returns {Command} */
export const command = (label, keys, run, more) => ({ label, keys: keys.split(" "), run, ...more });

/** @template {Record<string, Command>} Table @param {string} group @param {Table} table */
export function grouped(group, table) {
  for (const entry of Object.values(table)) entry.group = group;
  return table;
}

/** @type {Record<string, string>} */
const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };
const CONTROL = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

/** @param {string} key */
const spelled = (key) => key.replace("Ctrl", CONTROL).replace(/\w+$/, (name) => KEY_NAMES[name] ?? name);

/** @param {string} key */
export const keyCap = (key) => h("kbd", { "aria-hidden": true }, spelled(key));

/** @param {KeyboardEvent} event */
function keyOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  // By position where the layout has no Latin letters, or needs Shift for its digits.
  const isPlaced = /^Digit[1-4]$/.test(code) || (/^\p{L}$/u.test(key) && !/[a-z]/i.test(key));
  const name = isPlaced ? code.slice(-1) : key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
  if (/^[[\]]$/.test(name) && !metaKey) return name; // Many layouts type these with AltGr.
  const held = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && /^[A-Z]/.test(name) && "Shift"];
  return [...held.filter(Boolean), name].join("+");
}

/** Whether the focused control has its own use for this key. @param {KeyboardEvent} event */
function belongsToControl({ target, key }) {
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("input[type=range]")) return /^(Arrow|Home|End)/.test(key);
  if (target.matches("input, select, textarea")) return true;
  return target.matches("button, a") && (key === "Enter" || key === " ");
}

/** @template {string} Name */
export class Commands {
  /** @type {Map<HTMLButtonElement, Command>} */
  #buttons = new Map();

  /** @param {Record<Name, Command>} table @param {() => void} redraw Called as a command starts and ends.
   * @param {[gesture: string, meaning: string][]} [gestures] */
  constructor(table, redraw, gestures = []) {
    this.table = table;
    this.redraw = redraw;
    this.gestures = gestures;
    /** @type {Command[]} */
    this.all = Object.values(table);
  }

  /** @param {KeyboardEvent} event */
  handle(event) {
    if (document.querySelector("dialog[open], :popover-open") || belongsToControl(event)) return;
    const matching = this.all.filter(({ keys }) => keys.includes(keyOf(event)));
    if (matching.length) event.preventDefault();
    const command = matching.find(({ enabled }) => enabled?.() ?? true);
    if (command && (command.repeats || !event.repeat)) this.run(command);
  }

  /** @param {Name} name @param {{text?: string, kind?: string}} [look] Without text, the icon alone. */
  button(name, { text, kind = text ? "" : "quiet" } = {}) {
    const command = this.table[name];
    const button = h(
      "button",
      {
        class: kind,
        title: `${command.label} (${spelled(command.keys[0])})`,
        "aria-label": text ? null : command.label,
        "aria-keyshortcuts": command.keys.join(" ").replaceAll("Ctrl", "Control"),
        "data-key": name,
        onclick: () => this.run(command),
      },
      command.icon && icon(command.icon),
      text,
    );
    this.#buttons.set(button, command);
    return button;
  }

  /** @param {Command} command */
  async run(command) {
    this.redraw();
    try {
      await command.run();
    } catch (error) {
      showError(error);
    }
    this.redraw();
  }

  /** A list of the commands that have no room for a button. @param {string} label @param {Name[]} names @param {...Node} more */
  menu(label, names, ...more) {
    const list = h("div", { class: "menu", popover: true });
    for (const name of names) {
      const item = this.button(name, { text: this.table[name].label, kind: "quiet" });
      item.querySelector("svg")?.remove();
      item.append(keyCap(this.table[name].keys[0]));
      item.addEventListener("click", () => list.hidePopover());
      list.append(item);
    }
    list.append(...more);
    const button = h("button", { class: "quiet", title: label, "aria-label": label }, icon("more"));
    button.popoverTargetElement = list;
    return h("div", {}, button, list);
  }

  /** Bring every button up to date. */
  refresh() {
    for (const [button, { enabled, dimmed, active }] of this.#buttons) {
      button.disabled = enabled?.() === false || dimmed?.() === true;
      if (active) button.ariaPressed = String(active());
    }
  }

  showHelp() {
    /** @param {string | undefined} title @param {HTMLElement[]} rows */
    const section = (title, rows) => h("section", {}, h("h3", {}, title), ...rows);
    /** @param {string} label @param {string[]} keys */
    const row = (label, keys) =>
      h("p", {}, h("span", {}, label), ...keys.map((key) => h("kbd", {}, spelled(key))));
    const sections = [...new Set(this.all.map(({ group }) => group))].map((title) =>
      section(
        title,
        this.all.filter(({ group }) => group === title).map(({ label, keys }) => row(label, keys)),
      ),
    );
    const pointer = this.gestures.map(([gesture, meaning]) => row(meaning, [gesture]));
    const list = h("div", { class: "help" }, ...sections, pointer.length > 0 && section("Pointer", pointer));
    return openDialog({ title: "Shortcuts", body: [list], wide: sections.length > 2 });
  }
}
