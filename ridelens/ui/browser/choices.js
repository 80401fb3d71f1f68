// Streamlit's lists, switches and rows of buttons get frames as sliders do. The frame of what the hand
// points at is made ahead, and shown when that is picked. A pick is the labels that the control then has.
//
// The widget itself tells the page its value. So a pick that is missed here only comes a little later.

import { approach, follow } from "./frames.js";
import { expectPick, slotsOnScreen } from "./screen.js";

// Of a list as short as this, every option is made ahead.
const SHORT_LIST = 8;
const PICKABLE = "[role=option], [role=radio], button, label";
let pressed;

function choiceOf(target) {
  const list = target.closest("[role=listbox]");
  const inside = list ? document.querySelector(`[aria-controls="${list.id}"]`) : target;
  const element = inside?.closest("[class*=st-key-choice-]");
  if (!element || !slotsOnScreen().length) return;
  const [, name] = element.className.match(/st-key-(choice-\S+)-\d+/);
  return (element.choice ??= { element, data: { name, links: [] }, isChoice: true, ahead });
}

function pickOf({ element }, target) {
  const tags = [...element.querySelectorAll("[data-tag]")];
  const labels = (shown) => shown.map((tag) => tag.ariaLabel);
  if (target.matches("[aria-selected=true], [aria-checked=true]")) return;
  if (target.matches("[role=option], [role=radio]")) return [...labels(tags), target.textContent];
  if (target.matches("[data-tag] button")) return labels(tags.filter((tag) => !tag.contains(target)));
  if (target.matches("button[aria-label^=Clear]")) return [];
  if (target.querySelector("[role=switch]")) return "selected" in target.dataset ? [] : ["on"];
}

// With the keyboard, a list's focus stays in its field.
function aimOf({ target, key }) {
  const option = key && document.getElementById(target.getAttribute?.("aria-activedescendant"));
  const aimed = option || target.closest?.(PICKABLE);
  const choice = aimed && choiceOf(aimed);
  return { choice, aimed, pick: choice && pickOf(choice, aimed) };
}

function* ahead(hasTime) {
  if (!this.aimed.isConnected) return;
  const others = this.aimed.closest("[role=listbox], [role=radiogroup]")?.querySelectorAll(PICKABLE) ?? [];
  for (const target of [this.aimed, ...(hasTime && others.length <= SHORT_LIST ? others : [])]) {
    const pick = pickOf(this, target);
    if (pick) yield pick;
  }
}

function point(event) {
  const { choice, aimed } = aimOf(event);
  if (!choice || choice.aimed === aimed) return;
  choice.aimed = aimed;
  approach(choice);
}

function choose(event) {
  const { choice, aimed, pick } = aimOf(event);
  if (!pick || (!event.key && aimed !== pressed)) return;
  Object.assign(choice, { aimed, at: pick }).element.dataset.follows = "";
  follow(choice, expectPick(), () => {});
}

const listen = (kind, hear) => addEventListener(kind, hear, true);
listen("pointerover", point);
listen("pointerdown", (event) => (pressed = event.button === 0 && aimOf(event).aimed));
listen("pointerup", choose);
listen("keydown", (event) => event.key === "Enter" && event.target.role === "combobox" && choose(event));
listen("keyup", (event) => (event.key === " " && event.target.role !== "combobox" ? choose : point)(event));
