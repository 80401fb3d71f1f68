// Asks the server for frames, one at a time: first the one under the hand, then those that it may
// come to next. A request that is given up stops the server's work on it.

import { page, pageIsKnown, show, slotsOnScreen } from "./screen.js";

const NEIGHBOURS = 3;
// The server's time that may go into frames ahead, for a main slider and for any other.
const [MAIN_MS, OTHER_MS] = [150_000, 2_500];
const sliders = new Set();
let hand, nearest, asking;

export async function ask(query, signal) {
  await pageIsKnown;
  const address = `frames?${new URLSearchParams({ page: page.token, ...query })}`;
  return fetch(address, { signal });
}

// A slider's frames hold for as long as nothing else changes.
function framesOf(slider) {
  const others = Object.entries(page.values).filter(([link]) => !slider.data.links.includes(link));
  const basis = JSON.stringify([page.place, page.version, slider.data.name, slider.data.count, others.sort()]);
  if (slider.basis !== basis) Object.assign(slider, { basis, frames: new Map(), spent: 0 });
  return slider.frames;
}

function frameAt(slider, at, slots) {
  const frame = framesOf(slider).get(`${at}`);
  return frame && slots.every((name) => frame.asked.includes(name)) ? frame : undefined;
}

export function offer(slider) {
  sliders.add(slider);
  askNext();
}

export function approach(slider) {
  nearest = slider;
  askNext();
}

// `drawn` is called once the frame at the slider's place is on the screen, or cannot be had.
export function follow(slider, move, drawn) {
  for (const other of sliders) if (other !== slider) other.basis = undefined;
  nearest = slider;
  hand = { slider, move, drawn };
  const frame = frameAt(slider, slider.at, slotsOnScreen());
  if (frame?.slots) return finish(frame);
  if (asking?.isAhead && !isAsked(slider)) asking.abort();
  askNext();
}

export function release(slider) {
  if (asking && !asking.isAhead && !isAsked(slider)) asking.abort();
}

function isAsked(slider) {
  return asking.slider === slider && `${asking.at}` === `${slider.at}`;
}

function finish(frame) {
  const { drawn } = hand;
  hand = undefined;
  if (frame?.slots) show(frame);
  drawn();
}

function* around(slider) {
  const reach = slider.data.isMain ? slider.data.count : NEIGHBOURS;
  for (let away = 1; away <= reach; away++)
    for (const thumb of slider.at.keys())
      for (const to of [slider.at[thumb] + away, slider.at[thumb] - away])
        if (to >= 0 && to < slider.data.count) yield slider.at.with(thumb, to);
  yield slider.at;
}

function nextAhead(slots) {
  for (const slider of sliders) if (!slider.element.isConnected) sliders.delete(slider);
  for (const slider of [nearest, ...[...sliders].filter(({ data }) => data.isMain)]) {
    if (!sliders.has(slider)) continue;
    framesOf(slider);
    if (slider.spent > (slider.data.isMain ? MAIN_MS : OTHER_MS)) continue;
    for (const at of around(slider)) if (!frameAt(slider, at, slots)) return { slider, at };
  }
}

async function askNext() {
  if (asking) return;
  const slots = slotsOnScreen();
  if (!slots.length) return hand && finish();
  const wanted = hand ? { slider: hand.slider, at: hand.slider.at } : !document.hidden && nextAhead(slots);
  document.body.dataset.frames = wanted ? "coming" : "ready";
  if (!wanted) return;
  const { slider, at } = wanted;
  const [frames, stop, isAhead] = [framesOf(slider), new AbortController(), !hand];
  const query = { slider: slider.data.name, at, slots, ...(hand && { move: hand.move }) };
  asking = { slider, at, isAhead, abort: () => stop.abort() };
  let frame;
  try {
    const answer = await ask(query, stop.signal);
    // 409 says that the page was run again meanwhile.
    if (answer.status !== 409) frame = { ...(answer.ok && (await answer.json())), asked: slots };
  } catch {
    if (!stop.signal.aborted) frame = { asked: slots };
  }
  asking = undefined;
  if (frame && frames === framesOf(slider)) {
    frames.set(`${at}`, frame);
    slider.spent += isAhead ? (frame.ms ?? 0) : 0;
    const isUnderHand = hand?.slider === slider && `${at}` === `${slider.at}`;
    if (isUnderHand && (frame.slots || !isAhead)) finish(frame);
    else if (hand?.slider === slider && !isAhead && frame.slots) show(frame);
  }
  askNext();
}

addEventListener("ridelens-page", () => setTimeout(askNext));
addEventListener("scrollend", askNext, true);
document.addEventListener("visibilitychange", askNext);
