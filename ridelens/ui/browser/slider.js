// A slider with one thumb or two. The page follows while it is held, and is told when it is let go.

import { add } from "./elements.js";
import { approach, follow, offer, release } from "./frames.js";
import { act, expect, isBehind, nextTurn, page } from "./screen.js";

// On a large dataset the exact result waits this long for the estimate, which it would slow down.
const HEAD_START_MS = 400;
const NEIGHBOURS = 3;

function build(parent, thumbs) {
  const element = add(parent, "div", "slider");
  const head = add(element, "div", "slider-head");
  const slider = {
    element,
    output: add(head, "b"),
    label: add(head, "span", "slider-label"),
    help: add(head, "span", "slider-help", { textContent: "?", ariaHidden: true }),
    track: add(element, "div", "slider-track"),
    move: 0,
    told: 0,
    ahead,
  };
  slider.inputs = Array.from({ length: thumbs }, () =>
    add(slider.track, "input", "", { type: "range", role: "slider" }),
  );
  element.dataset.thumbs = thumbs;
  if (thumbs > 1) head.append(slider.output);
  element.addEventListener("input", () => moved(slider));
  element.addEventListener("pointerdown", () => (slider.isHeld = true));
  for (const name of ["change", "pointerup", "pointercancel"])
    element.addEventListener(name, () => letGo(slider, name));
  for (const name of ["pointerenter", "focusin"])
    element.addEventListener(name, () => approach(slider));
  // The arrow keys also step through a presentation.
  element.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation());
  return slider;
}

function say(slider, texts) {
  const { data, at, inputs, track } = slider;
  const ordered = at[0] > at.at(-1) ? texts.toReversed() : texts;
  slider.output.textContent = ordered.join(" – ");
  inputs.forEach((input, thumb) =>
    Object.assign(input, { ariaValueNow: input.value, ariaValueText: texts[thumb] }),
  );
  const shares = at.map((place) => place / Math.max(data.count - 1, 1));
  track.style.setProperty("--from", at.length > 1 ? Math.min(...shares) : 0);
  track.style.setProperty("--to", Math.max(...shares));
}

function* ahead(hasTime) {
  if (!hasTime) return;
  const { data, at } = this;
  for (let away = 1; away <= (data.isMain ? data.count : NEIGHBOURS); away++)
    for (const thumb of at.keys())
      for (const to of [at[thumb] + away, at[thumb] - away])
        if (to >= 0 && to < data.count) yield at.with(thumb, to);
  yield at;
}

function moved(slider) {
  const { data, inputs } = slider;
  slider.at = inputs.map((input) => Math.round((input.value - data.low) / data.step));
  say(slider, slider.at.map((place, thumb) => data.labels?.[place] ?? inputs[thumb].value));
  expect((slider.move = nextTurn()));
  slider.element.ariaBusy = true;
  slider.element.closest(".stElementContainer").dataset.follows = "";
  slider.isDrawn = false;
  clearTimeout(slider.waiting);
  slider.waiting = undefined;
  follow(slider, slider.move, () => {
    slider.isDrawn = true;
    if (slider.waiting) tell(slider);
  });
}

function letGo(slider, how) {
  if (how === "pointerup" && slider.data.givesWay) document.activeElement.blur();
  if (how !== "change") slider.isHeld = false;
  if (slider.isHeld || slider.told === slider.move) return;
  release(slider);
  if (slider.isDrawn || !page.isLarge) tell(slider);
  else slider.waiting ??= setTimeout(() => tell(slider), HEAD_START_MS);
}

function tell(slider) {
  clearTimeout(slider.waiting);
  slider.waiting = undefined;
  // After the picture is painted, which the page's own run would hold up.
  const [name, at] = [slider.data.name, slider.at];
  const move = (slider.told = slider.move = nextTurn());
  expect(move);
  requestAnimationFrame(() => setTimeout(() => act(name, at, move)));
}

export default function ({ data, parentElement: parent }) {
  const slider = (parent.slider ??= build(parent, data.at.length));
  slider.data = data;
  slider.label.textContent = data.label;
  Object.assign(slider.help, { title: data.help, hidden: !data.help });
  if (!slider.at || !isBehind(data.turn)) {
    slider.at = data.at;
    slider.element.ariaBusy = false;
    slider.inputs.forEach((input, thumb) => {
      const end = data.at.length > 1 ? [", from", ", to"][thumb] : "";
      const [max, value] = [data.count - 1, data.at[thumb]].map((place) =>
        (data.low + place * data.step).toFixed(6),
      );
      Object.assign(input, { min: data.low, max: +max, step: data.step, value: +value });
      Object.assign(input, { ariaLabel: data.label + end, ariaDescription: data.help });
    });
    say(slider, data.texts);
  }
  offer(slider);
}
