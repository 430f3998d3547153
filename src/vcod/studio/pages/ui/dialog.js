// Dialogs, form fields and passing messages.

/** @import {Child} from "./dom.js" */
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

const TOAST_MS = 5000;

/**
 * Show a modal form. It stays open, with the message, if `submit` throws.
 * @param {object} options
 * @param {string} options.title
 * @param {Child[]} options.body
 * @param {Child[]} [options.buttons]
 * @param {(form: FormData) => unknown} [options.submit] The form includes the button that was pressed.
 * @param {boolean} [options.required] Whether it must be answered.
 * @param {boolean} [options.wide]
 * @returns {Promise<void>} Settles when it closes.
 */
export function openDialog({ title, body, buttons = [], submit, required = false, wide = false }) {
  const problem = h("p", { class: "problem", role: "alert" });
  let [busy, answered] = [false, false];
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await submit?.(new FormData(form, event.submitter));
      answered = true;
      dialog.close();
    } catch (error) {
      fill(problem, messageOf(error));
    }
    busy = false;
  }
  const dismiss = { type: "button", class: "quiet", "aria-label": "Close", onclick: () => dialog.close() };
  const form = h(
    "form",
    { onsubmit },
    h("h2", {}, title),
    ...body,
    problem,
    buttons.length > 0 && h("footer", {}, ...buttons),
    !required && h("button", { ...dismiss, id: "dismiss" }, icon("close")),
  );
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { class: wide && "wide", "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (required && !answered) return dialog.showModal();
      dialog.remove();
      resolve();
    };
  });
}

/** @param {string} label @param {string} [choice] What the form's `choice` is if this is pressed. */
export const submitButton = (label, choice, kind = "primary") =>
  h("button", { class: kind, name: "choice", value: choice }, label);

/** @param {string} label @param {...Child} controls */
export const field = (label, ...controls) =>
  h("label", { class: "field" }, h("span", {}, label), ...controls);

/** A text box that suggests terms and takes any other.
 * @param {string} label @param {string} name @param {string} value @param {string[]} [terms] */
export function textField(label, name, value, terms = [], required = false) {
  const list = `terms-${name}`;
  const placeholder = required || !terms.length ? null : `${terms.slice(0, 3).join(", ")}…`;
  return field(
    label,
    h("input", { name, value, list, required, placeholder, maxlength: 200, autocomplete: "off" }),
    h("datalist", { id: list }, ...terms.map((term) => h("option", { value: term }))),
  );
}

/** @param {string} label @param {string} name */
export const checkbox = (label, name, checked = false) =>
  h("label", { class: "check" }, h("input", { type: "checkbox", name, checked }), label);

/** @param {[value: string, label: string][]} pairs @param {string} [chosen] */
export const options = (pairs, chosen) =>
  pairs.map(([value, label]) => h("option", { value, selected: value === chosen }, label));

/** @param {FormData} form @param {string} name */
export const textIn = (form, name) => String(form.get(name) ?? "").trim();

/** @param {unknown} error */
export function messageOf(error) {
  const message = error instanceof Error ? error.message : String(error);
  return message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
}

/** @param {string} message @param {"note" | "error"} [kind] Errors stay for longer. */
export function toast(message, kind = "note") {
  const shelf = /** @type {HTMLElement} */ (document.getElementById("toasts"));
  for (const old of [...shelf.children])
    if (old.matches(".note") || old.textContent === message) old.remove();
  const close = { class: "quiet", "aria-label": "Dismiss", onclick: () => note.remove() };
  /** @type {HTMLElement} */
  const note = h(
    "div",
    { class: `toast ${kind}` },
    h("span", {}, message),
    h("button", close, icon("close")),
  );
  shelf.append(note);
  setTimeout(() => note.remove(), kind === "error" ? 3 * TOAST_MS : TOAST_MS);
}

/** @param {unknown} error */
export const showError = (error) => toast(messageOf(error), "error");
