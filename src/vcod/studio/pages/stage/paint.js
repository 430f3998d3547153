// How pictures and masks look. Pens here draw in the frame's pixels.

/** @import {Box, Mask, Point} from "../mask/mask.js" */
import { pathOf } from "../mask/outline.js";
import { freshPen } from "../ui/dom.js";
import { View } from "./view.js";

const SAMPLE_STEP = 4 * 7;
const MOST_GAIN = 4;

/** @param {CanvasRenderingContext2D} pen @param {View} view @param {ImageBitmap | HTMLImageElement} picture */
export function paintPicture(pen, view, picture) {
  // Up close, pixels stay square, because they are what is being labelled.
  pen.imageSmoothingEnabled = (view.scale * view.frame.width) / picture.width < 16;
  pen.drawImage(picture, 0, 0, view.frame.width, view.frame.height);
}

/**
 * @param {CanvasRenderingContext2D} pen @param {View} view @param {Mask} mask @param {string} colour
 * @param {{tint?: number, line?: number, dashed?: boolean}} [look]
 */
export function paintMask(pen, view, mask, colour, { tint = 0.22, line = 1.5, dashed = false } = {}) {
  const path = pathOf(mask, view.scale);
  pen.save();
  pen.fillStyle = pen.strokeStyle = colour;
  pen.lineWidth = line / view.scale;
  pen.lineJoin = "bevel";
  if (dashed) pen.setLineDash([5 / view.scale, 4 / view.scale]);
  pen.stroke(path);
  pen.globalAlpha = tint;
  if (tint) pen.fill(path, "evenodd");
  pen.restore();
}

/**
 * Fill a small canvas with one mask and its surroundings.
 * @param {HTMLCanvasElement} canvas @param {ImageBitmap | HTMLImageElement | undefined} picture
 * @param {Mask} mask @param {string} colour @param {Box | null} box
 */
export function paintCloseUp(canvas, picture, mask, colour, box) {
  const view = new View(0);
  view.resize({ width: canvas.clientWidth, height: canvas.clientHeight }, mask);
  if (box) view.show(box, 1.25);
  const pen = view.apply(freshPen(canvas));
  if (picture) paintPicture(pen, view, picture);
  paintMask(pen, view, mask, colour, { tint: 0.15 });
}

/** A white line with a dark edge, which shows on any ground.
 * @param {CanvasRenderingContext2D} pen @param {View} view @param {Path2D} path */
export function paintGuide(pen, view, path) {
  Object.assign(pen, { strokeStyle: "#000a", lineWidth: 3 / view.scale, lineJoin: "round" });
  pen.stroke(path);
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: 1.25 / view.scale });
  pen.stroke(path);
}

/** @param {Point} centre @param {number} radius */
export function circle([x, y], radius) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

/** @param {CanvasRenderingContext2D} pen @param {View} view @param {Point} point @param {string} colour */
export function paintHandle(pen, view, point, colour, radius = 4) {
  const path = circle(point, radius / view.scale);
  Object.assign(pen, { fillStyle: colour, strokeStyle: "#000", lineWidth: 1 / view.scale });
  pen.fill(path);
  pen.stroke(path);
}

/** Equalise each colour channel over what is on screen, so zooming in on a dull patch boosts it further.
 * @param {CanvasRenderingContext2D} pen */
export function boostContrast(pen) {
  const image = pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height);
  const { data } = image;
  for (let channel = 0; channel < 3; channel++) {
    const counts = new Float64Array(256);
    for (let i = 0; i < data.length; i += SAMPLE_STEP) if (data[i + 3]) counts[data[i + channel]]++;
    // Capped, or a flat sky would take all of the range and show only its noise.
    const even = sum(counts) / 256;
    const capped = counts.map((count) => Math.min(count, MOST_GAIN * even));
    const spare = even - sum(capped) / 256;
    const ranks = capped.map((count) => count + spare);
    for (let level = 1; level < 256; level++) ranks[level] += ranks[level - 1];
    const levels = Uint8ClampedArray.from(ranks, (rank) => (255 * rank) / ranks[255]);
    for (let i = channel; i < data.length; i += 4) data[i] = levels[data[i]];
  }
  pen.putImageData(image, 0, 0);
}

/** @param {Float64Array} numbers */
const sum = (numbers) => numbers.reduce((total, number) => total + number);
