const PAGE_EVENTS = 24;
const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const plain = (text) => text.normalize().toLowerCase();
const inNaturalOrder = new Intl.Collator("en", { numeric: true }).compare;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Browsers allow only so many players, so a single one moves to whichever clip is chosen.
const video = document.querySelector("video");
video?.addEventListener("timeupdate", () => {
  const card = video.closest(".clip");
  card.style.setProperty("--now", Math.min(1, video.currentTime / card.dataset.seconds));
});

/** A clip's card. Its events are drawn only while it is near the screen, and their pictures a page at a time. */
class Clip {
  isNear = false;
  #isDrawn = false;
  #first = 0;

  constructor(card) {
    this.card = card;
    this.events = this.matching = JSON.parse(this.#part("script").textContent);
    this.surest = this.events.reduce((most, { percent }) => Math.max(most, percent), 0);
    this.#part(".play")?.addEventListener("click", (click) => {
      click.preventDefault();
      this.#takePlayer();
      video.play().catch(() => {}); // Choosing another clip at once cancels this one.
    });
    this.#part(".timeline").onclick = ({ clientX, currentTarget }) => {
      const { left, width } = currentTarget.getBoundingClientRect();
      this.#goTo(((clientX - left) / width) * card.dataset.seconds);
    };
    this.#part("select").onchange = () => this.#showPage(0);
    for (const button of card.querySelectorAll("[data-turn]")) {
      button.onclick = () => this.#showPage(this.#first + button.dataset.turn * PAGE_EVENTS);
    }
  }

  keep(isWanted) {
    this.matching = this.events.filter(isWanted);
    const share = this.matching.length < this.events.length ? `${this.matching.length.toLocaleString("en")} of ` : "";
    this.#part(".badge").textContent = share + counted(this.events.length, "event");
    this.#isDrawn = false;
    this.draw();
  }

  draw() {
    if (this.#isDrawn || !this.isNear) return;
    this.#isDrawn = true;
    const marks = document.createDocumentFragment();
    for (const { object, colour, when, seconds } of this.matching) {
      const [from, , to] = seconds.map((time) => time / this.card.dataset.seconds);
      const style = `--colour: ${colour}; --lane: ${(object - 1) % 3}; --from: ${from}; --to: ${to}`;
      marks.append(element("i", { title: `#${object}: ${when}`, style }));
    }
    this.#part(".timeline").replaceChildren(marks);
    this.#showPage(0);
  }

  #part(selector) {
    return this.card.querySelector(selector);
  }

  #showPage(first) {
    const count = this.matching.length;
    const isRanked = count > PAGE_EVENTS && this.#part("select").value === "likeliest";
    const ordered = isRanked ? this.matching.toSorted((a, b) => b.percent - a.percent) : this.matching;
    this.#first = Math.max(0, first);
    const last = Math.min(count, this.#first + PAGE_EVENTS);
    this.#part(".events").replaceChildren(...ordered.slice(this.#first, last).map((event) => this.#closeUp(event)));
    this.#part(".events").scrollLeft = 0;
    this.#part(".pager").hidden = count <= PAGE_EVENTS;
    this.#part(".pager output").value = [this.#first + 1, " to ", last, " of ", count]
      .map((part) => part.toLocaleString("en"))
      .join("");
    this.#part("[data-turn='-1']").disabled = this.#first === 0;
    this.#part("[data-turn='1']").disabled = last === count;
  }

  #closeUp({ object, colour, percent, when, seconds, picture }) {
    const onclick = () => {
      video.pause();
      this.#seek(seconds[1]);
    };
    return element(
      "button",
      { style: `--colour: ${colour}`, disabled: !this.#part(".play"), title: when, onclick },
      element("img", { loading: "lazy", alt: "", src: picture }),
      element("span", {}, element("strong", {}, `#${object}`), ` ${percent}%`),
      element("span", { className: "muted" }, when),
    );
  }

  /** The close-ups follow, from the first event that is not over by then. */
  #goTo(time) {
    if (this.#part(".play")) this.#seek(time);
    if (this.matching.length <= PAGE_EVENTS) return;
    this.#part("select").value = "time";
    const next = this.matching.findIndex(({ seconds }) => seconds[2] >= time);
    this.#showPage(next < 0 ? this.matching.length - 1 : next);
  }

  #seek(time) {
    this.#takePlayer();
    video.currentTime = time + 0.002; // A little past the frame's start, or rounding could show the frame before.
  }

  #takePlayer() {
    if (this.card.contains(video)) return;
    video.src = this.#part(".play").href;
    video.poster = this.#part(".screen img").src;
    this.#part(".screen").append(video);
  }
}

const clips = new Map([...document.querySelectorAll(".clip")].map((card) => [card, new Clip(card)]));
const sight = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) Object.assign(clips.get(target), { isNear: isIntersecting }).draw();
  },
  { rootMargin: "600px" },
);
for (const card of clips.keys()) sight.observe(card);

function filter() {
  const words = plain(byId("name").value).split(/\s+/);
  const [least, leastFrames] = [Number(byId("least").value), Number(byId("frames").value)];
  const isNamed = ({ dataset: { name, day = "" } }) => words.every((word) => plain(`${name} ${day}`).includes(word));
  byId("least-shown").value = `${least}%`;
  for (const [card, clip] of clips) {
    clip.keep(({ percent, frames }) => percent >= least && frames >= leastFrames);
    card.hidden = !clip.matching.length || !isNamed(card);
  }
  for (const tile of document.querySelectorAll(".tiles .card")) {
    tile.hidden = !isNamed(tile) || Number(tile.dataset.percent ?? 0) < least;
  }
  const shown = (part) => document.querySelectorAll(`${part} .card:not([hidden])`).length;
  if (byId("empty")) {
    byId("empty").querySelector("output").value = counted(shown("#empty"), "clip");
    byId("empty").open ||= !shown("#clips") && Boolean(words[0]);
  }
  const events = [...clips].reduce((sum, [card, clip]) => sum + (card.hidden ? 0 : clip.matching.length), 0);
  const counts = [
    events && `${counted(events, "event")} in ${counted(shown("#clips"), "clip")}`,
    shown("#stills") && counted(shown("#stills"), "still"),
  ];
  byId("matching").value = counts.filter(Boolean).join(", ") || "No event matches the filters.";
}

function sort() {
  const compare = {
    likeliest: (a, b) => b.surest - a.surest,
    busiest: (a, b) => b.matching.length - a.matching.length,
    name: (a, b) => inNaturalOrder(a.card.dataset.name, b.card.dataset.name),
    day: (a, b) => inNaturalOrder(a.card.dataset.day || "unknown", b.card.dataset.day || "unknown"),
  }[byId("order").value];
  byId("clips").append(...[...clips.values()].sort(compare).map(({ card }) => card));
}

const filters = document.querySelector(".filters");
filters.onsubmit = (submit) => submit.preventDefault();
filters.oninput = ({ target }) => {
  filter();
  if (target.id === "order" || byId("order").value === "busiest") sort();
  if (filters.getBoundingClientRect().top <= 0) byId("clips").scrollIntoView();
};
