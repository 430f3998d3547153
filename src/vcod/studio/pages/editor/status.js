// The editor's small print: what this frame is, who else is here, and whether all is saved.

/** @import {Editor} from "./editor.js" */
import { counted, h, redrawing } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { STATES } from "./labels.js";

export class Status {
  place = h("p", { class: "place" });
  label = h("p", { class: "row grow small" });
  remarks = h("div", { class: "remarks", role: "status" });
  others = h("p", { class: "row" });
  saving = h("p", { id: "saving", class: "row small" });
  #redraw = {
    label: redrawing(this.label),
    remarks: redrawing(this.remarks),
    others: redrawing(this.others),
    saving: redrawing(this.saving),
  };

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  update() {
    const { editor } = this;
    const { clip, frame, position, stretch, label, labels, objectId, app } = editor;
    const time = frame.time_seconds === null ? "" : ` at ${frame.time_seconds.toFixed(2)} s`;
    this.place.textContent = `${position + 1} / ${clip.frames.length}`;
    this.place.title = `Source frame ${frame.name}${time}`;

    const state = labels.stateOf(frame, objectId);
    const person = state === "model" || frame.excluded ? null : (label?.reviewer ?? label?.author);
    const words = [
      person && `by ${person}`,
      label?.area_pixels === 0 && "not visible",
      label?.is_keyframe && "keyframe",
      state === "model" && `doubt ${Math.round(100 * (label?.doubt ?? 0))}%`,
    ];
    const detail = words.filter(Boolean).join(" · ");
    const title =
      label &&
      `${STATES[label.origin === "model-labelled" ? "model" : label.origin].name} by ${label.author}, ${new Date(1000 * label.saved_at).toLocaleString()}`;
    const tone =
      state === "empty" || state === "excluded" || state === "model" ? "var(--muted)" : STATES[state].colour;
    this.#redraw.label([state, detail, title, stretch.length], () =>
      stretch.length > 1
        ? [
            h(
              "span",
              { class: "chip", "--tone": "var(--text)" },
              `${counted(stretch.length, "frame")} selected`,
            ),
          ]
        : [
            h("span", { class: "chip", "--tone": tone }, STATES[state].name),
            h("span", { class: "muted clipped", title }, detail),
          ],
    );

    const returned = clip.objects
      .flatMap(({ id }) => labels.get(frame.id, id) ?? [])
      .filter(({ comment }) => comment);
    const remarks = [
      ...(frame.excluded ? ["This frame is excluded from propagation and exports. X takes it back in."] : []),
      ...returned.map((item) => `${item.reviewer} sent back object ${item.object_id}: ${item.comment}`),
      ...clip.flags.filter(({ frame_id }) => frame_id === frame.id).map(({ message }) => message),
    ];
    this.#redraw.remarks(remarks, () => remarks.map((text) => h("p", {}, icon("flag"), text)));

    const others = editor.pulse.others
      .filter(({ frame_id }) => clip.frames[editor.positionOf(frame_id)])
      .map(({ name, frame_id }) => ({ name, place: editor.positionOf(frame_id) }));
    this.#redraw.others([others, others.length && position], () =>
      others.map(({ name, place }) => {
        const said = `${name} is on ${place === position ? "this frame" : `frame ${place + 1}`}`;
        const tone = place === position ? "var(--warning)" : "var(--muted)";
        return h(
          "span",
          { class: "chip avatar", role: "img", title: said, "aria-label": said, "--tone": tone },
          [...name][0],
        );
      }),
    );

    const saving = app.saves.failure ? "Not saved" : app.saves.queue.length ? "Saving…" : "Saved";
    this.saving.dataset.state = saving;
    this.#redraw.saving(saving, () => [saving === "Saved" && icon("check"), saving]);
  }
}
