// The parts of a page that follow a slider are its slots. While a hand is on a slider, and until the
// page has caught up, they show frames: what the server says that they hold at the slider's value.
//
// Each move has a turn, which is a rising number. A slot that comes with the page carries the last
// turn that the page knew of, and so tells whether it has caught up.

import { isOnScreen } from "./elements.js";

const UNHEARD_MS = 3000;

export const page = { token: "", values: {}, version: "", isLarge: false, turn: 0 };
let arrive;
export const pageIsKnown = new Promise((resolve) => (arrive = resolve));
const figures = new Map();
const acts = {};
let send, held, watching;
let turn = 0;
let awaited = 0;

export function screen({ data, setStateValue }) {
  // What was awaited of another page, or of a server that has started anew, will not come.
  if (page.token !== data.token || page.place !== data.place) awaited = 0;
  Object.assign(page, data, { turn: Math.max(page.token === data.token ? page.turn : 0, data.turn) });
  send = setStateValue;
  arrive();
  for (const [name, [move]] of Object.entries(acts)) if (move <= data.heard) delete acts[name];
  dispatchEvent(new Event("ridelens-page"));
}

export function nextTurn() {
  return (turn = Math.max(Date.now(), turn + 1));
}

// Tell the page what the user did. Earlier acts go along, in case a run was cut short.
export function act(name, value, move = nextTurn()) {
  acts[name] = [move, value];
  pageIsKnown.then(() => send("acts", { ...acts }));
}

export function fold({ data, parentElement: parent }) {
  const tell = (changes) => {
    const isSeen = changes.at(-1).isIntersecting;
    if (isSeen !== data.isSeen) act(data.name, isSeen);
  };
  const root = parent.closest("[data-testid=stMain]");
  const observer = new IntersectionObserver(tell, { root, rootMargin: "100000px 0px -24px 0px" });
  observer.observe(parent);
  return () => observer.disconnect();
}

export function isBehind(known) {
  return known < awaited;
}

// `draw` takes a figure's content, and whether that is the page's own.
export function fill(name, element, known, own, draw) {
  figures.set(name, { element, known, draw });
  if (!isBehind(known) || !(held && name in held.slots)) draw(own, true);
  else draw(held.slots[name], false);
}

export function forget(name, element) {
  if (figures.get(name)?.element === element) figures.delete(name);
}

function texts() {
  return [...document.querySelectorAll("[data-slot]")];
}

export function slotsOnScreen() {
  const shown = [...figures].filter(([, { element }]) => isOnScreen(element)).map(([name]) => name);
  return [...shown, ...texts().filter(isOnScreen).map((text) => text.dataset.slot)].sort();
}

export function expect(move) {
  awaited = Math.max(awaited, move);
  turn = Math.max(turn, move);
}

// A widget's pick begins a run, whose turn is at least one higher. An act at the same time could cut
// that run short before it has taken the pick. So one is sent only if the widget has told nothing.
export function expectPick() {
  const move = page.turn + 1;
  expect(move);
  setTimeout(() => page.turn < move && act("pick", null), UNHEARD_MS);
  return move;
}

export function showEstimate({ data }) {
  page.turn = Math.max(page.turn, data.turn);
  if (data.turn <= awaited) return;
  expect(data.turn);
  show(JSON.parse(data.frame));
}

const rewritten = new MutationObserver(() => held && showTexts());

function showTexts() {
  for (const text of texts()) {
    const html = held.slots[text.dataset.slot];
    if (html === undefined || !isBehind(+text.dataset.turn) || text.shown === html) continue;
    // A sentence that loses a line must not pull the figures up and down.
    text.style.minHeight = `${text.offsetHeight}px`;
    text.innerHTML = text.shown = html;
    text.closest(".stElementContainer").dataset.follows = "";
    rewritten.observe(text.parentElement, { childList: true });
  }
}

export function show(frame) {
  held = frame;
  for (const [name, { element, known, draw }] of figures) {
    if (!(name in frame.slots) || !isBehind(known)) continue;
    element.closest(".stElementContainer")?.setAttribute("data-follows", "");
    draw(frame.slots[name], false);
  }
  showTexts();
  document.body.dataset.following = frame.isEstimate ? "estimate" : "exact";
  watching ??= setInterval(letGo, 50);
  dispatchEvent(new Event("ridelens-frame"));
}

// A frame may lack slow slots that it was asked for. Those are late until the page has drawn them.
function letGo() {
  const slots = [
    ...[...figures].map(([name, { element, known }]) => [name, element, known]),
    ...texts().map((text) => [text.dataset.slot, text, +text.dataset.turn]),
  ];
  const wanted = slots.filter(([name]) => name in held.slots || held.asked?.includes(name));
  for (const [name, element, known] of slots) {
    const place = element.closest(".stElementContainer");
    const isLacking = held.asked?.includes(name) && !(name in held.slots);
    if (isLacking) place?.setAttribute("data-follows", "");
    place?.toggleAttribute("data-late", Boolean(isLacking) && isBehind(known));
  }
  if (wanted.some(([, , known]) => isBehind(known))) return;
  rewritten.disconnect();
  clearInterval(watching);
  held = watching = undefined;
  delete document.body.dataset.following;
}

// A list within a slot picks by `data-pick`. It keeps the focus when the page writes it anew.
addEventListener("change", ({ target }) => {
  const name = target.dataset?.pick;
  if (!name) return;
  const list = target.closest(".stHtml");
  const refocus = () => list.querySelector(":checked")?.focus();
  const observer = new MutationObserver(() => (observer.disconnect(), refocus()));
  observer.observe(list, { childList: true });
  act(name, +target.value);
});
