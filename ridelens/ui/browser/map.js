// A map: streets, the ground of lines and stations, and the figure's own marks, each in a layer.
// A view is a middle on the Web Mercator square, from 0 to 1, and the square's side in pixels.

import { add, button, cleared, showTip } from "./elements.js";
import { ask } from "./frames.js";
import { drawLabels, drawMarks, markAt } from "./marks.js";
import { act } from "./screen.js";
import addStreets, { streetsFor } from "./streets.js";

const MARGIN_PX = 34;
const REST_MS = 250;
const grounds = new Map();
// By map: the view that the user gave it, and the one that the page last drew it for.
const [movedViews, drawnViews] = [new Map(), new Map()];

const toSquare = (lon, lat) => [lon / 360 + 0.5, 0.5 - Math.asinh(Math.tan((lat * Math.PI) / 180)) / (2 * Math.PI)];
const toGlobe = (x, y) => [(x - 0.5) * 360, (Math.atan(Math.sinh((0.5 - y) * 2 * Math.PI)) * 180) / Math.PI];

// Marks come as columns.
function inRows(tables) {
  const rows = (columns) =>
    (Object.values(columns)[0] ?? []).map((_, at) => {
      const row = {};
      for (const name in columns) row[name] = columns[name][at];
      return row;
    });
  return Object.fromEntries(Object.entries(tables).map(([name, columns]) => [name, rows(columns)]));
}

function groundOf(version) {
  const read = async () => {
    const { slots } = await (await ask({ slots: "ground" })).json();
    const given = JSON.parse(slots.ground);
    if (given.version !== version) throw new Error("The page has gone on to another dataset.");
    return inRows(given.marks);
  };
  if (!grounds.has(version)) grounds.set(version, read().catch(() => void grounds.delete(version)));
  return grounds.get(version);
}

export default function (element, figure) {
  const [streetsLayer, under, over] = ["div", "canvas", "canvas"].map((tag) => add(element, tag));
  const legend = add(element, "div", "map-legend");
  const tools = add(element, "div", "map-tools");
  const notes = add(element, "div", "map-notes");
  const [credit, beyond] = ["map-credit", "map-beyond"].map((name) => add(notes, "div", name));
  const tip = add(element, "div", "tip", { hidden: true });
  let picture, marks, ground, look, fitted, lit, grab, streets, resting, asked, groundShown, isDue;

  const name = () => `${figure.data.dataset}/${figure.data.name}`;
  const size = () => [element.clientWidth, element.clientHeight];
  const view = () => movedViews.get(name()) ?? fitting(fitted);

  function fitting([west, south, east, north]) {
    const [[x0, y0], [x1, y1]] = [toSquare(west, north), toSquare(east, south)];
    const [width, height] = size();
    const foot = legend.offsetHeight;
    const side = Math.min((width - 2 * MARGIN_PX) / (x1 - x0), (height - foot - 1.4 * MARGIN_PX) / (y1 - y0));
    return { x: (x0 + x1) / 2, y: (y0 + y1) / 2 + foot / 2 / side, side };
  }

  function placing() {
    const [{ x, y, side }, [width, height]] = [view(), size()];
    return (lon, lat) => {
      const [u, v] = toSquare(lon, lat);
      return [(u - x) * side + width / 2, (v - y) * side + height / 2];
    };
  }

  function paint() {
    isDue = false;
    if (!picture || !element.clientWidth) return;
    const [place, [width, height]] = [placing(), size()];
    const shown = JSON.stringify([view(), width, height, look, picture.ground, !!ground]);
    if (groundShown !== shown) {
      groundShown = shown;
      const pen = cleared(under, width, height);
      if (ground) drawMarks(pen, shownOfGround(), place, size(), look);
      streets?.follow();
      sayBeyond(place);
    }
    const pen = cleared(over, width, height);
    drawMarks(pen, marks, place, size(), look, lit);
    const taken = [legend, tools, notes].map((box) => [box.offsetLeft, box.offsetTop, box.offsetWidth, box.offsetHeight]);
    drawLabels(pen, marks, place, size(), look, taken);
    Object.assign(element.dataset, { view: Object.values(view()), lit: lit ?? "" });
    element.dispatchEvent(new Event("drawn", { bubbles: true }));
  }

  function paintSoon() {
    if (!isDue) requestAnimationFrame(paint);
    isDue = true;
  }

  function shownOfGround() {
    const { lines, dots } = picture.ground;
    return { ...ground, lines: lines ? ground.lines : [], dots: dots ? ground.dots : [] };
  }

  function sayBeyond(place) {
    const isOut = ({ lon, lat }) => place(lon, lat).some((at, axis) => at < 0 || at > size()[axis]);
    const count = ground?.dots.filter(isOut).length;
    const [out, all] = [count, ground?.dots.length].map((number) => number?.toLocaleString("en"));
    beyond.textContent = count ? `${out} of ${all} stations ${count > 1 ? "lie" : "lies"} further out` : "";
  }

  // A map whose places gather as it zooms tells the page its view, in whole steps of zoom.
  function tellView() {
    if (!figure.data.tellsView) return;
    const { x, y, side } = view();
    const zoom = Math.min(Math.max(Math.round(Math.log2(side / fitting(picture.home).side)), -4), 20);
    const [lon, lat] = toGlobe(x, y).map((degrees) => +degrees.toFixed(4));
    const wanted = zoom ? [zoom, lon, lat] : [0, null, null];
    if (`${wanted}` !== `${asked ?? picture.view}`) act(`${figure.data.name}:view`, (asked = wanted));
  }

  function moveTo(moved) {
    if (moved) movedViews.set(name(), moved);
    else movedViews.delete(name());
    showTip(tip);
    paintSoon();
    clearTimeout(resting);
    resting = setTimeout(tellView, REST_MS);
  }

  function zoomBy(factor, [left, top] = size().map((length) => length / 2)) {
    const { x, y, side } = view();
    const home = fitting(picture.home ?? picture.focus).side;
    const next = Math.min(Math.max(side * factor, home / 8), Math.max(home, 512 * 2 ** 17));
    const [dx, dy] = [left - size()[0] / 2, top - size()[1] / 2];
    moveTo({ x: x + dx / side - dx / next, y: y + dy / side - dy / next, side: next });
  }

  function markUnder({ offsetX, offsetY }) {
    const at = (own) => markAt(over.getContext("2d"), own, placing(), offsetX, offsetY);
    const [own, below] = [at(marks), ground && at(shownOfGround())];
    if (own?.rings && below?.radius) return { ...own, tip: `${below.tip}, in ${own.tip}` };
    return own?.radius || !below?.radius ? (own ?? below) : below;
  }

  // The station or line whose page a click on this mark opens.
  function subjectOf(mark) {
    if (!mark || !figure.data.opens) return;
    if (mark.line) return ["line", mark.line];
    if (mark.radius && mark.id) return ["station", mark.id];
  }

  function light(place) {
    if (lit !== place) paintSoon();
    lit = place;
  }

  button(tools, "Zoom in", "+", () => zoomBy(2));
  button(tools, "Zoom out", "−", () => zoomBy(0.5));
  button(tools, "Reset the view", "⌂", () => ((fitted = picture.home ?? picture.focus), moveTo()));
  over.addEventListener("wheel", (event) => {
    event.preventDefault();
    const notches = Math.max(-2, Math.min(2, event.deltaY / (event.deltaMode ? 3 : 100)));
    zoomBy(2 ** (-notches / 2), [event.offsetX, event.offsetY]);
  });
  over.onpointerdown = (event) => {
    grab = { ...view(), left: event.clientX, top: event.clientY };
    over.setPointerCapture(event.pointerId);
  };
  over.onpointermove = (event) => {
    if (grab) {
      const [dx, dy] = [event.clientX - grab.left, event.clientY - grab.top];
      grab.isDrag ||= Math.hypot(dx, dy) > 4;
      if (grab.isDrag) moveTo({ x: grab.x - dx / grab.side, y: grab.y - dy / grab.side, side: grab.side });
      return;
    }
    const mark = markUnder(event);
    showTip(tip, mark?.tip, event.offsetX, event.offsetY);
    over.style.cursor = (figure.data.picks ? mark && "id" in mark : subjectOf(mark)) ? "pointer" : "";
    light(mark?.place ?? mark?.id ?? undefined);
  };
  over.onpointerup = (event) => {
    const mark = grab && !grab.isDrag && markUnder(event);
    grab = undefined;
    if (!figure.data.picks) subjectOf(mark) && act("open", subjectOf(mark));
    else if (mark?.id) act(`${figure.data.name}:pick`, mark.id);
    else if (mark?.id === "") zoomBy(2, [event.offsetX, event.offsetY]);
  };
  over.onpointercancel = over.onpointerleave = () => ((grab = undefined), showTip(tip), light(undefined));

  // The view holds while a slider moves, and for good once the user has moved it.
  function settle() {
    const drawn = `${picture.view}`;
    if (asked) asked = `${asked}` === drawn ? undefined : asked;
    else if (drawnViews.get(name()) !== drawn) movedViews.delete(name());
    drawnViews.set(name(), drawn);
    if (`${fitted}` === `${picture.focus}`) return;
    fitted = picture.focus;
    paintSoon();
  }

  return {
    draw(given, theme, isOwn) {
      const isNewGround = picture?.ground.version !== given.ground.version || !ground;
      [picture, marks, look] = [given, inRows(given.marks), theme];
      legend.innerHTML = picture.legend;
      fitted ??= picture.focus;
      if (isOwn) settle();
      if (isNewGround) groundOf(picture.ground.version).then((found) => ((ground = found), (groundShown = ""), paint()));
      paint();
    },
    dress() {
      const spec = streetsFor(figure.data.streets, isDark(look));
      if (streets?.spec === spec) return;
      streets?.remove();
      const camera = () => ({ center: toGlobe(view().x, view().y), zoom: Math.log2(view().side / 512) });
      streets = spec && Object.assign(addStreets(streetsLayer, credit, spec, camera, paintSoon), { spec });
    },
    settle,
    resize: () => ((groundShown = ""), paint()),
    remove: () => streets?.remove(),
  };
}

function isDark({ paper }) {
  return parseInt(paper.trim().slice(1, 3), 16) < 128;
}
