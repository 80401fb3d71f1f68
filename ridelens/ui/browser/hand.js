// A move of a control: the page shows its frame first, and is told of it when the hand lets go.

import { follow, release } from "./frames.js";
import { act, expect, nextTurn, page } from "./screen.js";

// On a large dataset the exact result waits this long for the estimate, which it would slow down.
const HEAD_START_MS = 400;

export function moveTo(control, at) {
  control.at = at;
  expect((control.move = nextTurn()));
  control.element.closest(".stElementContainer").dataset.follows = "";
  control.isDrawn = false;
  clearTimeout(control.waiting);
  control.waiting = undefined;
  follow(control, control.move, () => {
    control.isDrawn = true;
    if (control.waiting) tell(control);
  });
}

export function letGo(control) {
  if (control.told === control.move) return;
  release(control);
  if (control.isDrawn || !page.isLarge) tell(control);
  else control.waiting ??= setTimeout(() => tell(control), HEAD_START_MS);
}

function tell(control) {
  clearTimeout(control.waiting);
  control.waiting = undefined;
  // After the picture is painted, which the page's own run would hold up.
  const [name, at] = [control.data.name, control.at];
  const move = (control.told = control.move = nextTurn());
  expect(move);
  requestAnimationFrame(() => setTimeout(() => act(name, at, move)));
}
