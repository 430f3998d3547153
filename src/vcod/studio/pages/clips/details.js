// Dialogs that change clips: one clip's details, and who takes many.

/** @import {ClipInfo, ClipProgress, ProjectInfo} from "../net/types.js" */
import { me, request } from "../net/http.js";
import { field, openDialog, submitButton, textField, textIn, toast } from "../ui/dialog.js";
import { counted, h } from "../ui/dom.js";

/** @param {ProjectInfo} project */
const everyone = (project) => [...new Set([me(), ...project.people])];

/** @param {ProjectInfo} project @param {ClipInfo} clip */
export function editDetails(project, clip) {
  const values = new Map(Object.entries(clip.attributes));
  const terms = new Map(Object.entries(project.vocabularies));
  const names = [...new Set([...terms.keys(), ...values.keys()])];
  const fields = names.map((name, index) =>
    textField(
      name[0].toUpperCase() + name.slice(1),
      `attribute-${index}`,
      values.get(name) ?? "",
      terms.get(name),
    ),
  );
  return openDialog({
    title: "Clip details",
    body: [
      textField("Name", "name", clip.name, [], true),
      h(
        "div",
        { class: "fields" },
        textField("Assignee", "assignee", clip.assignee ?? "", everyone(project)),
        ...fields,
      ),
    ],
    buttons: [submitButton("Save"), submitButton("Remove clip", "remove", "danger aside")],
    submit: async (form) => {
      if (form.get("choice") === "remove") {
        await request("DELETE", `clips/${clip.id}`);
        if (location.hash.startsWith("#/clip")) location.hash = "#/";
        return toast(`Removed ${clip.name}. Undo in the clip list brings it back.`);
      }
      // Only what was changed is sent, so that a colleague's change to another field stays.
      /** @param {string} name @param {string | null | undefined} before */
      const changed = (name, before) =>
        textIn(form, name) === (before ?? "") ? undefined : textIn(form, name);
      const attributes = names.map((name, index) => [name, changed(`attribute-${index}`, values.get(name))]);
      const body = { name: changed("name", clip.name), assignee: changed("assignee", clip.assignee) };
      await request("PATCH", `clips/${clip.id}`, {
        body: { ...body, attributes: Object.fromEntries(attributes) },
      });
    },
  });
}

/** @param {ProjectInfo} project @param {ClipProgress[]} listed */
export function assignMany(project, listed) {
  const free = listed.filter(({ clip }) => !clip.assignee);
  if (!free.length) return toast("Every listed clip has an assignee. Change one in its details.");
  return openDialog({
    title: "Assign clips",
    body: [
      h(
        "p",
        { class: "muted" },
        `The list has ${counted(free.length, "clip")} without an assignee. They are given out from the top.`,
      ),
      h(
        "div",
        { class: "fields" },
        textField("To", "assignee", me(), everyone(project), true),
        field(
          "How many",
          h("input", {
            type: "number",
            name: "count",
            min: 1,
            max: free.length,
            value: free.length,
            required: true,
          }),
        ),
      ),
    ],
    buttons: [submitButton("Assign")],
    submit: async (form) => {
      for (const { clip } of free.slice(0, Number(form.get("count")))) {
        await request("PATCH", `clips/${clip.id}`, { body: { assignee: textIn(form, "assignee") } });
      }
    },
  });
}
