// Masks as runs down each column, which is how COCO's RLE stores them. Drawing then costs as much as the
// outline is long, however many pixels the frame has.

/** @typedef {readonly number[]} Column The rising rows at which a column switches between off and on. */
/** @typedef {{width: number, height: number, columns: readonly Column[]}} Mask Never changed once made. */
/** @typedef {{size: [number, number], counts: string}} Rle The size is height, then width. */
/** @typedef {[x: number, y: number]} Point In pixels of the frame, from its top left corner. */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** @type {Column} */
export const BLANK = [];

/** @param {{width: number, height: number}} size @returns {Mask} */
export const emptyMask = ({ width, height }) => ({ width, height, columns: Array(width).fill(BLANK) });

/** @param {Mask} mask */
export const isEmpty = (mask) => mask.columns.every((column) => !column.length);

/** @param {Mask} mask @param {Point} point */
export const covers = (mask, [x, y]) =>
  (mask.columns[Math.floor(x)] ?? BLANK).filter((row) => row <= y).length % 2 === 1;

/** @param {Column} first @param {Column} second @param {(a: boolean, b: boolean) => boolean} rule */
export function mergeColumns(first, second, rule) {
  const merged = [];
  for (let i = 0, j = 0; i < first.length || j < second.length; ) {
    const row = Math.min(first[i] ?? Infinity, second[j] ?? Infinity);
    if (first[i] === row) i++;
    if (second[j] === row) j++;
    if (rule(i % 2 === 1, j % 2 === 1) !== (merged.length % 2 === 1)) merged.push(row);
  }
  return merged;
}

/** @param {(a: boolean, b: boolean) => boolean} rule @returns {(mask: Mask, other: Mask) => Mask} */
const combining = (rule) => (mask, other) => ({
  ...mask,
  columns: mask.columns.map((column, x) =>
    other.columns[x].length ? mergeColumns(column, other.columns[x], rule) : column,
  ),
});

export const add = combining((a, b) => a || b);
export const subtract = combining((a, b) => a && !b);

/** @param {Mask} first @param {Mask} second */
export const areEqual = (first, second) =>
  first.columns.every((column, x) => String(column) === String(second.columns[x]));

/** The box around all of the masks, or null if they are empty. @param {Mask[]} masks @returns {Box | null} */
export function boxAround(masks) {
  let [left, top, right, bottom] = [Infinity, Infinity, 0, 0];
  for (const mask of masks) {
    mask.columns.forEach((column, x) => {
      if (!column.length) return;
      [left, right] = [Math.min(left, x), Math.max(right, x + 1)];
      [top, bottom] = [Math.min(top, column[0]), Math.max(bottom, column[column.length - 1])];
    });
  }
  return right ? { x: left, y: top, width: right - left, height: bottom - top } : null;
}
