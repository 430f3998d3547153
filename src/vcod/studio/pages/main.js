// Starts the studio, and shows the screen that the address names: `#/` or `#/clip/ID/FRAME`.

/** @import {ProjectInfo} from "./net/types.js" */
import { App } from "./app.js";
import { ListScreen } from "./clips/screen.js";
import { EditorScreen } from "./editor/screen.js";
import { me, request } from "./net/http.js";
import { messageOf, showError } from "./ui/dialog.js";
import { fill, h } from "./ui/dom.js";

const root = /** @type {HTMLElement} */ (document.getElementById("screen"));

/** @type {ListScreen | EditorScreen | undefined} */
let screen;
let visits = 0;

/** @param {App} app */
async function route(app) {
  const visit = ++visits;
  const [, clipId, frame] = location.hash.match(/^#\/clip\/(\d+)(?:\/(\d+))?/) ?? [];
  screen?.close();
  screen = undefined;
  fill(root, h("p", { class: "notice" }, "Loading…"));
  const opened = await (clipId
    ? EditorScreen.open(app, Number(clipId), Number(frame))
    : ListScreen.open(app));
  if (visit !== visits) return;
  screen = opened;
  fill(root, opened.element);
  opened.start();
}

/** @param {unknown} error */
function showFailure(error) {
  const ways = h(
    "div",
    { class: "row" },
    h("button", { class: "primary", onclick: () => location.reload() }, "Try again"),
    location.hash.length > 2 && h("a", { class: "button", href: "#/" }, "All clips"),
  );
  fill(
    root,
    h("main", { class: "blank" }, h("h2", {}, "This cannot be opened"), h("p", {}, messageOf(error)), ways),
  );
}

addEventListener("keydown", (event) => screen?.commands.handle(event));
// A clicked control lets go of the keyboard, so that Enter and Space keep their meanings.
addEventListener("click", ({ detail, target }) => {
  if (detail && target instanceof Element && !target.closest("dialog")) {
    const control = target.closest("button, a, input[type=range]");
    if (control instanceof HTMLElement) control.blur();
  }
});
addEventListener("unhandledrejection", (event) => showError(event.reason));
// A file dropped beside its target would replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());

try {
  const app = new App(/** @type {ProjectInfo} */ (await request("GET", "project")));
  fill(root);
  if (!me()) await app.askName();
  addEventListener("hashchange", () => route(app).catch(showFailure));
  await route(app);
} catch (error) {
  showFailure(error);
}
