// Asks the server for frames, one at a time: first the one under the hand, then those that it may
// come to next. A request that is given up stops the server's work on it.
//
// A control is a slider or a choice. It is `at` a value, and its `ahead` gives the values that may
// come next, the likeliest first.

import { page, pageIsKnown, show, slotsOnScreen } from "./screen.js";

// The server's time that may go into frames ahead, for a main slider and for any other control.
const [MAIN_MS, OTHER_MS] = [150_000, 2_500];
const controls = new Set();
const text = JSON.stringify;
let hand, nearest, asking;

export async function ask(query, signal) {
  await pageIsKnown;
  const address = `frames?${new URLSearchParams({ page: page.token, ...query })}`;
  return fetch(address, { signal });
}

// A control's frames hold for as long as nothing else changes. The page may hear of a pick before its
// frame has come, and that is no other change.
function framesOf(control) {
  if (hand?.control === control && control.isChoice) return control.frames;
  const others = Object.entries(page.values).filter(([link]) => !control.data.links.includes(link));
  const basis = text([page.place, page.version, control.data.name, control.data.count, others.sort()]);
  if (control.basis !== basis) Object.assign(control, { basis, frames: new Map(), spent: 0 });
  return control.frames;
}

function frameAt(control, at, slots) {
  const frame = framesOf(control).get(text(at));
  return frame && slots.every((name) => frame.asked.includes(name)) ? frame : undefined;
}

export function offer(control) {
  controls.add(control);
  askNext();
}

// The hand is near this control, so its frames go before the one that is being made.
export function approach(control) {
  controls.add((nearest = control));
  const next = !hand && asking?.isAhead && nextAhead(slotsOnScreen());
  if (next?.control === control && !isAsked(control, next.at)) asking.abort();
  askNext();
}

// `drawn` is called once the frame at the control's value is on the screen, or cannot be had.
export function follow(control, move, drawn) {
  for (const other of controls) if (other !== control) other.basis = undefined;
  nearest = control;
  const frame = frameAt(control, control.at, slotsOnScreen());
  hand = { control, move, drawn };
  if (frame?.slots) return finish(frame);
  if (asking?.isAhead && !isAsked(control)) asking.abort();
  askNext();
}

export function release(control) {
  if (asking && !asking.isAhead && !isAsked(control)) asking.abort();
}

function isAsked(control, at = control.at) {
  return asking.control === control && text(asking.at) === text(at);
}

function finish(frame) {
  const { drawn } = hand;
  hand = undefined;
  if (frame?.slots) show(frame);
  drawn();
}

function nextAhead(slots) {
  for (const control of controls) if (!control.element.isConnected) controls.delete(control);
  for (const control of [nearest, ...[...controls].filter(({ data }) => data.isMain)]) {
    if (!controls.has(control)) continue;
    framesOf(control);
    const hasTime = control.spent <= (control.data.isMain ? MAIN_MS : OTHER_MS);
    for (const at of control.ahead(hasTime)) if (!frameAt(control, at, slots)) return { control, at };
  }
}

async function askNext() {
  if (asking) return;
  const slots = slotsOnScreen();
  if (!slots.length) return hand && finish();
  const wanted = hand ? { control: hand.control, at: hand.control.at } : !document.hidden && nextAhead(slots);
  document.body.dataset.frames = wanted ? "coming" : "ready";
  if (!wanted) return;
  const { control, at } = wanted;
  const [frames, stop, isAhead] = [framesOf(control), new AbortController(), !hand];
  const query = { control: control.data.name, at: text(at), slots, ...(hand && { move: hand.move }) };
  asking = { control, at, isAhead, abort: () => stop.abort() };
  let frame;
  try {
    const answer = await ask(query, stop.signal);
    // 409 says that the page was run again meanwhile.
    if (answer.status !== 409) frame = { ...(answer.ok && (await answer.json())), asked: slots };
  } catch {
    if (!stop.signal.aborted) frame = { asked: slots };
  }
  asking = undefined;
  if (frame && frames === framesOf(control)) {
    frames.set(text(at), frame);
    control.spent += isAhead ? (frame.ms ?? 0) : 0;
    const isUnderHand = hand?.control === control && text(at) === text(control.at);
    if (isUnderHand && (frame.slots || !isAhead)) finish(frame);
    else if (hand?.control === control && !isAhead && frame.slots) show(frame);
  }
  askNext();
}

addEventListener("ridelens-page", () => setTimeout(askNext));
addEventListener("scrollend", askNext, true);
document.addEventListener("visibilitychange", askNext);
