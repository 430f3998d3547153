// COCO's compressed RLE. A character holds five bits and a "more" flag, and each run after the third is
// relative to the one two back.

/** @import {Column, Mask, Rle} from "./mask.js" */
import { BLANK } from "./mask.js";

/** @param {Rle} rle @returns {Mask} */
export function decode({ size: [height, width], counts }) {
  /** @type {Column[]} */
  const columns = Array(width).fill(BLANK);
  let start = 0;
  unpack(counts).forEach((length, index) => {
    const end = start + length;
    for (let x = Math.floor(start / height); index % 2 && length && x * height < end; x++) {
      columns[x] = [...columns[x], Math.max(0, start - x * height), Math.min(height, end - x * height)];
    }
    start = end;
  });
  return { width, height, columns };
}

/** @param {Mask} mask @returns {Rle} */
export function encode({ width, height, columns }) {
  /** @type {number[]} */
  const switches = [];
  columns.forEach((column, x) => {
    for (const row of column) {
      // A run that reaches the foot of one column goes on at the head of the next.
      if (switches.at(-1) === x * height + row) switches.pop();
      else switches.push(x * height + row);
    }
  });
  if (switches.at(-1) !== width * height) switches.push(width * height);
  return { size: [height, width], counts: pack(switches.map((end, i) => end - (switches[i - 1] ?? 0))) };
}

/** @param {string} counts */
function unpack(counts) {
  /** @type {number[]} */
  const runs = [];
  for (let i = 0, value = 0, shift = 0; i < counts.length; i++) {
    const bits = counts.charCodeAt(i) - 48;
    value |= (bits & 0x1f) << shift;
    shift += 5;
    if (bits & 0x20) continue;
    if (bits & 0x10) value -= 2 ** shift;
    runs.push(value + (runs.length > 2 ? runs[runs.length - 2] : 0));
    value = shift = 0;
  }
  return runs;
}

/** @param {number[]} runs */
function pack(runs) {
  let counts = "";
  runs.forEach((run, index) => {
    for (let value = run - (index > 2 ? runs[index - 2] : 0), more = true; more; ) {
      const bits = value & 0x1f;
      value >>= 5;
      more = value !== (bits & 0x10 ? -1 : 0);
      counts += String.fromCharCode(48 + bits + (more ? 0x20 : 0));
    }
  });
  return counts;
}
