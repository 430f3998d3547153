// Line icons on a 24-unit grid.

const PATHS = {
  back: "M15 5l-7 7 7 7",
  forward: "M9 5l7 7-7 7",
  play: "M7 4.5v15l12-7.5z",
  bin: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  wand: "M4 20L14 10M16 3v3M16 12v1M21 8h-3M11 8h1M20 4l-2 2M20 12l-2-2M12 4l2 2",
  brush: "M20 4l-9 9M20 4l-7 11M11 13l2 2c0 4-4 5-9 5 2-2 1-7 7-7z",
  eraser: "M9 20l-5-5L14 5l6 6-9 9zM9 10l6 6M9 20h11",
  polygon: "M7 6l10 1M19 9l-2 8M15 19l-8-2M5 15V8M3 4h4v4H3zM17 5h4v4h-4zM15 17h4v4h-4zM3 15h4v4H3z",
  move: "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
  contrast: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 3v18M12 8h7M12 12h9M12 16h7",
  flicker: "M3 9h12v11H3zM9 9V4h12v11h-6",
  eye: "M2 12s4-7 10-7 10 7 10 7-4 7-10 7S2 12 2 12zM12 9a3 3 0 100 6 3 3 0 000-6z",
  onion: "M9 6a6 6 0 100 12A6 6 0 009 6zM15 6a6 6 0 100 12 6 6 0 000-12z",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  target: "M12 6a6 6 0 100 12 6 6 0 000-12zM12 2v6M12 16v6M2 12h6M16 12h6",
  undo: "M8 5L3 10l5 5M3 10h11a5 5 0 010 10h-3",
  redo: "M16 5l5 5-5 5M21 10H10a5 5 0 000 10h3",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M4 13l5 5L20 7",
  help: "M12 3a9 9 0 100 18 9 9 0 000-18zM9.5 9.5a2.5 2.5 0 114 2c-1 .7-1.5 1-1.5 2.2M12 16.8v.2",
  upload: "M12 16V4M7 9l5-5 5 5M4 15v5h16v-5",
  download: "M12 4v12M7 11l5 5 5-5M4 15v5h16v-5",
  person: "M12 4a4 4 0 100 8 4 4 0 000-8zM4 21c1-8 15-8 16 0",
  flag: "M5 21V4h13l-3 4 3 4H5",
  edit: "M4 20l1-5L16 4l4 4L9 19zM13 7l4 4",
  more: "M5 11a1 1 0 100 2 1 1 0 000-2zM12 11a1 1 0 100 2 1 1 0 000-2zM19 11a1 1 0 100 2 1 1 0 000-2z",
  grid: "M4 4h7v7H4zM13 4h7v7h-7zM4 13h7v7H4zM13 13h7v7h-7z",
  film: "M3 5h18v14H3zM7 5v14M17 5v14M3 10h4M3 14h4M17 10h4M17 14h4",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
