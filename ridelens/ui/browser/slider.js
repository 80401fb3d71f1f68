// A slider with one thumb or two. The page follows while it is held, and is told when it is let go.

import { add } from "./elements.js";
import { approach, offer } from "./frames.js";
import { letGo, moveTo } from "./hand.js";
import { isBehind } from "./screen.js";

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
    element.addEventListener(name, () => lifted(slider, name));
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
  slider.element.ariaBusy = true;
  moveTo(slider, inputs.map((input) => Math.round((input.value - data.low) / data.step)));
  say(slider, slider.at.map((place, thumb) => data.labels?.[place] ?? inputs[thumb].value));
}

function lifted(slider, how) {
  if (how === "pointerup" && slider.data.givesWay) document.activeElement.blur();
  if (how !== "change") slider.isHeld = false;
  if (!slider.isHeld) letGo(slider);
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
