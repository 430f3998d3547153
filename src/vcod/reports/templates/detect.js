// Browsers allow only so many players, so a single one moves to whichever clip is chosen.
const video = document.querySelector("video");

function load(clip) {
  if (!clip.contains(video)) {
    video.src = clip.querySelector(".play").href;
    video.poster = clip.querySelector(".screen img").src;
    clip.querySelector(".screen").append(video);
  }
}

function seek(clip, seconds) {
  load(clip);
  // A little past the frame's start, or rounding could show the frame before.
  video.currentTime = seconds + 0.002;
}

document.addEventListener("click", (click) => {
  const clip = click.target.closest(".clip:has(.play)");
  const control = click.target.closest(".play, .timeline, [data-at]");
  if (!clip || !control) return;
  click.preventDefault();
  if (control.matches(".play")) {
    load(clip);
    video.play().catch(() => {}); // Choosing another clip at once cancels this one.
  } else if (control.matches(".timeline")) {
    const { left, width } = control.getBoundingClientRect();
    seek(clip, ((click.clientX - left) / width) * clip.dataset.seconds);
  } else {
    video.pause();
    seek(clip, Number(control.dataset.at));
  }
});

video?.addEventListener("timeupdate", () => {
  const clip = video.closest(".clip");
  clip.style.setProperty("--now", Math.min(1, video.currentTime / clip.dataset.seconds));
});

document.querySelector(".filters").addEventListener("input", () => {
  const wanted = document.getElementById("name").value.toLowerCase();
  const least = document.getElementById("least").valueAsNumber;
  document.getElementById("least-shown").value = `${least}%`;
  for (const item of document.querySelectorAll("[data-confidence]")) {
    const { name = wanted, confidence } = item.dataset;
    item.hidden = Math.round(100 * confidence) < least || !name.toLowerCase().includes(wanted);
  }
  document.getElementById("no-match").hidden = Boolean(document.querySelector("[data-name]:not([hidden])"));
});
