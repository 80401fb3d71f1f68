// The place of one figure: a chart, a sketch or a map. It can fill the window.

import chart from "./chart.js";
import { add, button, theme } from "./elements.js";
import map from "./map.js";
import { fill, forget } from "./screen.js";
import sketch from "./sketch.js";

const KINDS = { chart, map, sketch };
const LEAST_PX = 300;
const GAP_PX = 12;
const TALLEST_CHART_PX = 640;

function build(parent) {
  const element = add(parent, "div", "figure");
  const figure = { element, head: add(element, "div", "figure-head"), body: add(element, "div", "figure-body") };
  const tools = add(element, "div", "figure-tools");
  figure.toggle = button(tools, "Fill the window", "⤢", () => {
    if (element.popover) return element.hidePopover();
    const texts = ["finding", `${figure.data.name}:title`].map((name) =>
      document.querySelector(`[data-slot="${name}"]`),
    );
    figure.head.innerHTML = texts.map((text) => text?.innerHTML ?? "").join("");
    element.popover = "auto";
    element.showPopover();
  });
  element.addEventListener("toggle", ({ newState }) => {
    const isOpen = newState === "open";
    if (!isOpen) {
      element.popover = null;
      figure.head.replaceChildren();
    }
    const label = isOpen ? "Back to the page" : "Fill the window";
    Object.assign(figure.toggle, { title: label, ariaLabel: label, textContent: isOpen ? "✕" : "⤢" });
  });
  figure.observer = new ResizeObserver(() => {
    if (!element.popover) setHeight(figure);
    figure.drawing?.resize();
  });
  figure.observer.observe(figure.body);
  // A canvas comes back blank when the graphics system restarts, as after sleep.
  figure.body.addEventListener("contextrestored", () => figure.drawing?.resize(), true);
  return figure;
}

// One that `fills` reaches down to the foot of the first screen.
function setHeight({ element, data }) {
  const main = element.closest("[data-testid=stMain]");
  if (!main) return;
  const top = element.getBoundingClientRect().top + main.scrollTop;
  const room = Math.max(LEAST_PX, Math.floor(innerHeight - top - GAP_PX - data.leaves));
  const height = `${data.fills ? Math.min(room, data.dataset ? room : TALLEST_CHART_PX) : data.height}px`;
  element.style.height = height;
  const place = element.closest(".stElementContainer");
  place.style.height = place.style.flexBasis = height;
}

function draw(figure, content, isOwn) {
  const look = theme(figure.element);
  if (content === figure.content && `${Object.values(look)}` === figure.look) {
    if (isOwn) figure.drawing?.settle?.();
    return;
  }
  Object.assign(figure, { content, look: `${Object.values(look)}` });
  figure.body.style.visibility = content ? "" : "hidden";
  if (!content) return;
  const picture = JSON.parse(content);
  if (figure.kind !== picture.kind) {
    figure.drawing?.remove();
    figure.body.replaceChildren();
    figure.kind = picture.kind;
    figure.drawing = KINDS[picture.kind](add(figure.body, "div", picture.kind), figure);
  }
  figure.drawing.draw(picture, look, isOwn);
}

export default function ({ data, parentElement: parent }) {
  const figure = (parent.figure ??= build(parent));
  figure.data = data;
  const refit = () => figure.element.popover || setHeight(figure);
  refit();
  // What stands above it may come later, or wrap anew.
  const above = new ResizeObserver(refit);
  if (data.fills) above.observe(parent.closest("[data-testid=stMainBlockContainer]"));
  addEventListener("resize", refit);
  fill(data.name, figure.element, data.turn, data.content, (...what) => draw(figure, ...what));
  const dress = () => figure.drawing?.dress?.();
  dress();
  addEventListener("ridelens-streets", dress);
  return () => {
    above.disconnect();
    removeEventListener("resize", refit);
    removeEventListener("ridelens-streets", dress);
    if (figure.element.isConnected) return;
    forget(data.name, figure.element);
    figure.observer.disconnect();
    figure.drawing?.remove();
  };
}
