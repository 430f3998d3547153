// Two versions of one mask, side by side, for the later author to choose between.

/** @import {Rle} from "../mask/mask.js" */
/** @import {Edit} from "../net/saves.js" */
/** @import {Label} from "../net/types.js" */
import { add, boxAround } from "../mask/mask.js";
import { decode, encode } from "../mask/rle.js";
import { pictureUrl } from "../net/http.js";
import { paintCloseUp } from "../stage/paint.js";
import { openDialog, submitButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";

/** @param {Edit} mine @param {Label} theirs @returns {Promise<Rle | null>} Null keeps theirs. */
export async function resolveConflict(mine, theirs) {
  const masks = [decode(mine.rle), decode(theirs.rle)];
  const canvases = ["Your mask", "Their mask"].map((name) =>
    h("canvas", { role: "img", "aria-label": name }),
  );
  const other = theirs.reviewer ?? theirs.author;
  const who = other === mine.by ? "You, in another tab," : other;
  const [did, version] = theirs.reviewer ? ["reviewed", "Reviewed by"] : ["changed", "Saved by"];
  let choice = "";
  const closed = openDialog({
    title: `${who} ${did} this mask while you were editing it`,
    required: true,
    wide: true,
    body: [
      // The focus starts here, so that a key meant for the canvas cannot answer.
      h(
        "p",
        { class: "muted", tabindex: -1, autofocus: true },
        `Nothing has been overwritten. Choose what to keep for object ${mine.objectId}.`,
      ),
      h(
        "div",
        { class: "versions" },
        h("figure", {}, h("h3", {}, "Yours"), canvases[0], submitButton("Keep mine", "mine", "")),
        h(
          "figure",
          {},
          h("h3", {}, `${version} ${other}`),
          canvases[1],
          submitButton("Keep theirs", "theirs", ""),
        ),
      ),
      submitButton("Combine both", "both", ""),
    ],
    submit: (form) => {
      choice = String(form.get("choice"));
    },
  });
  const picture = h("img", { src: pictureUrl(mine.frame.id) });
  const paint = () =>
    masks.forEach((mask, index) => {
      paintCloseUp(
        canvases[index],
        picture.naturalWidth ? picture : undefined,
        mask,
        "#ff2d96",
        boxAround(masks),
      );
    });
  picture.onload = paint;
  paint();
  await closed;
  return choice === "theirs" ? null : encode(choice === "both" ? add(masks[0], masks[1]) : masks[0]);
}
