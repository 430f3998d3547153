// The clip's objects, with their categories.

/** @import {Actions} from "./actions.js" */
import { h, redrawing } from "../ui/dom.js";

export class ObjectList {
  element = h("ul", { class: "objects" });
  /** @type {unknown[]} */
  #shown = [];
  #redraw = redrawing(this.element);

  /** @param {Actions} actions */
  constructor(actions) {
    this.actions = actions;
  }

  editCategory() {
    /** @type {HTMLInputElement | null} */ (
      this.element.querySelector("[aria-current=true] input")
    )?.select();
  }

  update() {
    const { actions } = this;
    const { editor } = actions;
    const { objects } = editor.clip;
    const terms = editor.app.project.vocabularies.category;
    // Rebuilding the list would lose a category that is half typed.
    if (!this.element.querySelector("input:focus") || objects.length !== this.#shown.length)
      this.#shown = objects;
    this.#redraw(this.#shown, () =>
      objects.map(({ id, category, colour }) => {
        const select = () => editor.go(editor.position, { objectId: id });
        /** @type {HTMLInputElement} */
        const input = h("input", {
          value: category,
          placeholder: "Category",
          list: "categories",
          maxlength: 200,
          "aria-label": `Category of object ${id}`,
          "data-key": `category-${id}`,
          onfocus: () => id === editor.objectId || select(),
          onchange: () => actions.setCategory(id, input.value),
          onkeydown: (/** @type {KeyboardEvent} */ { key }) => {
            if (key === "Escape") input.value = category ?? "";
            if (key === "Escape" || key === "Enter") input.blur();
          },
        });
        const swatch = h("span", { class: "swatch", "--tone": colour });
        return h(
          "li",
          {},
          h(
            "button",
            { class: "quiet", "data-key": `object-${id}`, onclick: select },
            swatch,
            `Object ${id}`,
          ),
          input,
          id === objects[0].id &&
            h("datalist", { id: "categories" }, ...terms.map((value) => h("option", { value }))),
        );
      }),
    );
    [...this.element.children].forEach((row, index) => {
      const isActive = objects[index].id === editor.objectId;
      if (isActive && row.ariaCurrent === "false") row.scrollIntoView({ block: "nearest" });
      row.ariaCurrent = String(isActive);
    });
  }
}
