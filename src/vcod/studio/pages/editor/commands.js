// Everything that the editor can do, with its keys.

/** @import {Command} from "../ui/commands.js" */
/** @import {IconName} from "../ui/icons.js" */
/** @import {Editor} from "./editor.js" */
/** @import {EditorScreen} from "./screen.js" */
import { editDetails } from "../clips/details.js";
import { boxAround } from "../mask/mask.js";
import { cancelJob } from "../net/watch.js";
import { command, grouped } from "../ui/commands.js";
import { clamp } from "../ui/dom.js";
import { CANDIDATES } from "./candidates.js";
import { leave } from "./guide.js";

export const BRUSH_PIXELS = { min: 2, max: 160 };

/** @type {[string, string][]} */
export const GESTURES = [
  ["Scroll", "Zoom"],
  ["Shift+drag", "Pan, as does the middle button"],
  ["Alt+click", "The same as a right-click"],
  ["Shift+click", "On the timeline, select frames"],
];

/** @param {EditorScreen} screen */
export const editorCommands = (screen) => ({
  ...grouped("Draw", drawing(screen)),
  ...grouped("See", seeing(screen)),
  ...grouped("Move", moving(screen)),
  ...grouped("Label", labelling(screen)),
  ...grouped("Review", reviewing(screen)),
  ...grouped("Objects and clip", arranging(screen)),
});

/** @param {EditorScreen} screen */
function drawing({ editor, actions }) {
  const { look, tools } = editor;
  /** @param {Editor["toolName"]} name @param {string} label @param {string} key @param {IconName} icon */
  const tool = (name, label, key, icon) =>
    command(label, key, () => editor.use(name), { icon, active: () => editor.toolName === name });
  /** @param {number} factor */
  const resize = (factor) => () => {
    look.brushPixels = clamp(look.brushPixels * factor, BRUSH_PIXELS.min, BRUSH_PIXELS.max);
  };
  /** @param {0 | 1} way */
  const cannotStep = (way) => () =>
    !(editor.clip.history[way] || actions.sync.isStale || editor.tool.isMidway);
  return {
    wand: tool("wand", "Click or box to mask", "W", "wand"),
    brush: tool("brush", "Brush", "B", "brush"),
    eraser: tool("eraser", "Eraser", "E", "eraser"),
    polygon: tool("polygon", "Polygon", "P", "polygon"),
    pan: tool("pan", "Pan", "H", "move"),
    reading: command("Another reading of the clicks", "R", () => tools.wand.showOtherReading(), {
      enabled: () => tools.wand.hasOtherReadings,
    }),
    smaller: command("Smaller brush", "[", resize(1 / 1.25), { repeats: true }),
    larger: command("Larger brush", "]", resize(1.25), { repeats: true }),
    undo: command("Undo", "Ctrl+Z", () => actions.stepHistory("undo"), {
      icon: "undo",
      dimmed: cannotStep(0),
    }),
    redo: command("Redo", "Ctrl+Shift+Z Ctrl+Y", () => actions.stepHistory("redo"), {
      icon: "redo",
      dimmed: cannotStep(1),
    }),
    escape: command("Cancel the shape or selection", "Escape", () => {
      editor.tool.cancel();
      [editor.anchor, look.compare] = [null, false];
    }),
  };
}

/** @param {EditorScreen} screen */
function seeing({ editor }) {
  const { look, view, player } = editor;
  /** @param {"boost" | "neighbours"} name @param {string} label @param {string} key @param {IconName} icon */
  const toggle = (name, label, key, icon) =>
    command(label, key, () => Object.assign(look, { [name]: !look[name] }), {
      icon,
      active: () => look[name],
    });
  const following = /** @type {const} */ ({ filled: "outlined", outlined: "hidden", hidden: "filled" });
  const zoomToObject = () => {
    const box = boxAround([editor.mask]);
    if (box) view.show(box, 2);
  };
  return {
    boost: toggle("boost", "Boost contrast", "C", "contrast"),
    flicker: command("Flicker between frames", "F", () => player.flicker(!look.flicker), {
      icon: "flicker",
      active: () => look.flicker,
    }),
    neighbours: toggle("neighbours", "Neighbouring frames' outlines", "G", "onion"),
    masks: command(
      "Masks filled, outlined or hidden",
      "M",
      () => Object.assign(look, { masks: following[look.masks] }),
      {
        icon: "eye",
        active: () => look.masks !== "filled",
      },
    ),
    zoomIn: command("Zoom in", "+ =", () => view.zoom(1.3), { repeats: true }),
    zoomOut: command("Zoom out", "-", () => view.zoom(1 / 1.3), { repeats: true }),
    object: command("Zoom to the object", "Z", zoomToObject, { icon: "target" }),
    fit: command("Whole frame", "0", () => view.fit(), { icon: "fit" }),
  };
}

/** @param {EditorScreen} screen */
function moving({ editor, guide }) {
  const { player } = editor;
  /** @param {string} label @param {string} keys @param {() => number | undefined} place @param {Partial<Command>} [more] */
  const move = (label, keys, place, more) => {
    const run = () => {
      player.pause();
      editor.go(place() ?? editor.position, { selecting: keys.startsWith("Shift+Arrow") });
    };
    return command(label, keys, run, { repeats: true, ...more });
  };
  const keyframes = () =>
    editor.clip.frames.flatMap(({ id }, position) =>
      editor.labels.get(id, editor.objectId)?.is_keyframe ? [position] : [],
    );
  const nextFlag = () => {
    const flags = editor.clip.flags.toSorted((a, b) => a.frame_id - b.frame_id);
    const flag = flags.find(({ frame_id }) => frame_id > editor.frame.id) ?? flags[0];
    editor.go(editor.positionOf(flag.frame_id), { objectId: flag.object_id });
  };
  return {
    previous: move("Previous frame", "ArrowLeft", () => editor.position - 1, { icon: "back" }),
    following: move("Next frame", "ArrowRight", () => editor.position + 1, { icon: "forward" }),
    selectBack: move("Select backwards", "Shift+ArrowLeft", () => editor.position - 1),
    selectOn: move("Select forwards", "Shift+ArrowRight", () => editor.position + 1),
    keyBefore: move("Previous keyframe", ",", () => keyframes().findLast((place) => place < editor.position)),
    keyAfter: move("Next keyframe", ".", () => keyframes().find((place) => place > editor.position)),
    first: move("First frame", "Home", () => 0),
    last: move("Last frame", "End", () => Infinity),
    play: command("Play or pause", "Space", () => player.togglePlaying(), {
      icon: "play",
      active: () => player.isPlaying,
    }),
    flag: command("Next flag", "N", nextFlag, { icon: "flag", enabled: () => editor.clip.flags.length > 0 }),
    nextClip: command("Next unfinished clip", "Shift+N", () => guide.openNextClip()),
    list: command("All clips", "L", leave, { icon: "back" }),
  };
}

/** @param {EditorScreen} screen */
function labelling({ editor, sync, actions, guide, candidates }) {
  const { look } = editor;
  /** @param {number} index */
  const choice = (index) =>
    command(`Choose ${CANDIDATES[index]}`, `${index + 1}`, () => candidates.choose(index));
  const fitsPrevious = () => {
    const mask = editor.maskAt(editor.position - 1, editor.objectId);
    return mask?.width === editor.frame.width && mask.height === editor.frame.height;
  };
  return {
    next: command("Do the next step", "Enter", () => guide.proceed()),
    forward: choice(0),
    backward: choice(1),
    both: choice(2),
    either: choice(3),
    compare: command(
      "Compare the candidates, large",
      "V",
      () => Object.assign(look, { compare: !look.compare }),
      {
        icon: "grid",
        active: () => look.compare,
      },
    ),
    absent: command("The object is not visible", "Delete Backspace", () => actions.markAbsent()),
    copy: command("Copy the previous frame's mask", "Y", () => actions.copyPrevious(), {
      enabled: fitsPrevious,
    }),
    clear: command("Hand this mask back to the model", "U", () => actions.clear(), {
      enabled: () => Boolean(editor.label),
    }),
    propagate: command("Propagate now", "T", () => sync.start("propagate")),
    stop: command("Cancel the model's job", "K", () => sync.job && cancelJob(sync.job)),
  };
}

/** @param {EditorScreen} screen */
function reviewing({ editor, sync, actions }) {
  const enabled = () =>
    editor.stretch.some(({ id, excluded }) => !excluded && editor.labels.rle(id, editor.objectId));
  return {
    approve: command("Approve and step on", "A", () => actions.approveAndStep(), { icon: "check", enabled }),
    approveAll: command("Approve the whole clip", "Shift+A", () => actions.approveAll()),
    sendBack: command("Send back with a comment", "S", () => actions.sendBack(), { enabled }),
    scan: command("Search for missed objects", "D", () => sync.start("scan")),
  };
}

/** @param {EditorScreen} screen */
function arranging(screen) {
  const { editor, sync, actions, objects } = screen;
  /** @param {number} step */
  const select = (step) => () => {
    const ids = editor.clip.objects.map(({ id }) => id);
    editor.go(editor.position, { objectId: ids.at((ids.indexOf(editor.objectId) + step) % ids.length) });
  };
  const details = () => editDetails(editor.app.project, editor.clip.clip).then(() => sync.refresh());
  return {
    addObject: command("Add an object", "O", () => actions.addObject(), { icon: "plus" }),
    objectAbove: command("Previous object", "ArrowUp", select(-1)),
    objectBelow: command("Next object", "ArrowDown", select(1)),
    category: command("Set the object's category", "Shift+C", () => objects.editCategory()),
    removeObject: command("Remove the object", "Shift+Delete", () => actions.removeObject(), {
      icon: "bin",
      enabled: () => editor.clip.has_objects,
    }),
    exclude: command("Exclude or include frames", "X", () => actions.toggleExcluded()),
    split: command("Start a new clip at this frame", "Shift+S", () => actions.split(), {
      enabled: () => editor.position > 0,
    }),
    merge: command("Join the next clip to this one", "Shift+J", () => actions.merge()),
    details: command("Clip name, attributes, assignee", "I", details, { icon: "edit" }),
    person: command("Change person", "Shift+P", () => editor.app.askName().then(() => sync.refresh())),
    help: command("Shortcuts", "?", () => screen.showHelp(), { icon: "help" }),
  };
}
