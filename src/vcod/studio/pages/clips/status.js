// Where a clip stands.

/** @import {ClipProgress} from "../net/types.js" */
import { me } from "../net/http.js";

/** In the order in which they need attention. */
export const STATUSES = {
  returned: { name: "Sent back", tone: "var(--danger)" },
  started: { name: "In progress", tone: "#5cb2ff" },
  review: { name: "To review", tone: "#a796ff" },
  fresh: { name: "Not started", tone: "var(--muted)" },
  finished: { name: "Finished", tone: "var(--accent)" },
};

/** @param {ClipProgress} progress @returns {keyof typeof STATUSES} */
export function statusOf({ frames, labelled, approved, sent_back, keyframes }) {
  if (sent_back) return "returned";
  if (approved === frames) return "finished";
  if (labelled === frames) return "review";
  return labelled || keyframes ? "started" : "fresh";
}

/** The clip that I should open: mine before nobody's, and never another person's.
 * @param {ClipProgress[]} clips @param {number} [besidesId] */
export function nextClipFor(clips, besidesId) {
  const order = Object.keys(STATUSES);
  /** @param {ClipProgress} item */
  const rank = (item) => (item.clip.assignee ? 0 : order.length) + order.indexOf(statusOf(item));
  return clips
    .filter((item) => item.clip.id !== besidesId && statusOf(item) !== "finished")
    .filter(({ clip }) => !clip.assignee || clip.assignee === me())
    .sort((a, b) => rank(a) - rank(b))
    .at(0);
}
