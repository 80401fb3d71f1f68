// Draws the marks of a map on a canvas, and finds the one under the pointer. `figures/maps.py` lists
// them. `place` turns a longitude and a latitude into pixels.

const HEAD_AT = 0.62;
const PX2_A_LABEL = 24_000;

function trace(path, points, place) {
  points.forEach(([lon, lat], at) => path[at ? "lineTo" : "moveTo"](...place(lon, lat)));
  return path;
}

function outline({ rings }, place) {
  const path = new Path2D();
  for (const ring of rings) trace(path, ring, place).closePath();
  return path;
}

// An arrow bows to its right, and a band lies to its right, so two directions lie apart.
function course({ ends, width, bow, beside, path }, place) {
  const [[x0, y0], [x1, y1]] = [place(ends[0], ends[1]), place(ends[2], ends[3])];
  const [dx, dy] = [x1 - x0, y1 - y0];
  const length = Math.hypot(dx, dy) || 1;
  const shift = beside ? (width / 2 + 1) / length : 0;
  const from = [x0 - dy * shift, y0 + dx * shift];
  const to = [x1 - dy * shift, y1 + dx * shift];
  const via = [(from[0] + to[0] - dy * bow) / 2, (from[1] + to[1] + dx * bow) / 2];
  return { from, via, to, length, points: path && length > 8 && toTheRight(path, width / 2 + 1, place) };
}

function toTheRight(path, away, place) {
  const points = path.map((point) => place(...point));
  return points.map(([x, y], at) => {
    const [[x0, y0], [x1, y1]] = [points[Math.max(at - 1, 0)], points[Math.min(at + 1, points.length - 1)]];
    const shift = away / (Math.hypot(x1 - x0, y1 - y0) || 1);
    return [x - (y1 - y0) * shift, y + (x1 - x0) * shift];
  });
}

function along({ from, via, to }, t) {
  return [0, 1].map((axis) => (1 - t) ** 2 * from[axis] + 2 * t * (1 - t) * via[axis] + t * t * to[axis]);
}

function curve(path, { from, via, to, points }) {
  if (points) return trace(path, points, (...at) => at);
  path.moveTo(...from);
  path.quadraticCurveTo(...via, ...to);
  return path;
}

function drawFlow(pen, flow, place, opacity) {
  const own = course(flow, place);
  Object.assign(pen, { strokeStyle: flow.colour, fillStyle: flow.colour, lineWidth: flow.width });
  Object.assign(pen, { globalAlpha: opacity, lineCap: flow.beside ? "butt" : "round", lineJoin: "round" });
  pen.beginPath();
  curve(pen, own).stroke();
  if (!flow.arrow || own.length < 22) return;
  const [[x, y], [xNext, yNext]] = [along(own, HEAD_AT), along(own, HEAD_AT + 0.01)];
  const size = 4 + 0.85 * flow.width;
  pen.save();
  pen.translate(x, y);
  pen.rotate(Math.atan2(yNext - y, xNext - x));
  pen.globalAlpha = Math.min(opacity * 1.4, 1);
  pen.beginPath();
  trace(pen, [[-size, -size], [size, 0], [-size, size], [-size / 2, 0]], (...at) => at).fill();
  pen.restore();
}

// With a `lit` place, its flows stand out and the others fade.
export function drawMarks(pen, marks, place, [width, height], look, lit) {
  for (const shape of marks.shapes) {
    const path = outline(shape, place);
    const isLit = lit !== undefined && shape.place === lit;
    Object.assign(pen, { fillStyle: shape.colour, globalAlpha: shape.opacity + (isLit ? 0.2 : 0) });
    pen.fill(path, "evenodd");
    Object.assign(pen, { strokeStyle: look.paper, globalAlpha: 0.9, lineWidth: marks.shapes.length > 200 ? 0.6 : 1.5 });
    pen.stroke(path);
  }
  for (const line of marks.lines) {
    Object.assign(pen, { strokeStyle: line.colour, globalAlpha: line.opacity, lineWidth: line.width });
    pen.beginPath();
    trace(pen, line.path, place).stroke();
  }
  const own = marks.flows.filter(({ origin, destination }) => origin === lit || destination === lit);
  for (const flow of marks.flows) drawFlow(pen, flow, place, flow.opacity * (own.length ? 0.12 : 1));
  for (const flow of own) drawFlow(pen, { ...flow, arrow: !flow.beside }, place, Math.max(flow.opacity, 0.6));
  Object.assign(pen, { strokeStyle: look.paper, lineWidth: 1 });
  for (const dot of marks.dots) {
    const [x, y] = place(dot.lon, dot.lat);
    if (x < -30 || y < -30 || x > width + 30 || y > height + 30) continue;
    Object.assign(pen, { fillStyle: dot.colour, globalAlpha: dot.opacity });
    pen.beginPath();
    pen.arc(x, y, dot.radius, 0, 2 * Math.PI);
    pen.fill();
    if (dot.radius > 3.5) pen.stroke();
  }
  pen.globalAlpha = 1;
}

// Each label takes the side of its place where it covers least. One that finds no room is left out.
export function drawLabels(pen, marks, place, [width, height], look, taken) {
  const size = width > 1000 ? 16 : 13;
  Object.assign(pen, { font: `600 ${size}px ${look.family}`, textBaseline: "top", lineWidth: 3 });
  Object.assign(pen, { strokeStyle: look.paper, fillStyle: look.ink });
  const dots = marks.dots.filter(({ radius }) => radius > 3.5).map((dot) => [...place(dot.lon, dot.lat), dot.radius]);
  const strong = marks.flows.filter((flow) => flow.arrow || (flow.beside && flow.width > 3)).slice(-80);
  const inked = strong.flatMap((flow) =>
    [0.1, 0.25, 0.4, 0.6, 0.75, 0.9].map((t) => [...along(course(flow, place), t), flow.width / 2 + 2]),
  );
  const covered = ([x, y, w, h], points) =>
    points.reduce((sum, [u, v, r]) => sum + (u > x - r && u < x + w + r && v > y - r && v < y + h + r) * r, 0);
  const isFree = ([x, y, w, h]) =>
    x > 2 && y > 2 && x + w < width - 2 && y + h < height - 2 &&
    taken.every(([u, v, across, down]) => x > u + across + 8 || u > x + w + 8 || y > v + down + 4 || v > y + h + 4);
  let room = Math.max(4, (width * height) / PX2_A_LABEL);
  for (const { lon, lat, text } of marks.labels) {
    const [x, y] = place(lon, lat);
    const gap = 3 + Math.max(3, ...dots.filter(([u, v]) => u === x && v === y).map((dot) => dot[2]));
    const [w, h] = [pen.measureText(text).width, size];
    const sides = [[x + gap, y - h / 2], [x - gap - w, y - h / 2], [x - w / 2, y - gap - h], [x - w / 2, y + gap]];
    const boxes = sides.map((side) => [...side, w, h]).filter(isFree);
    const cost = (box) => 2 * covered(box, dots) + covered(box, inked);
    const [best] = boxes.sort((a, b) => cost(a) - cost(b));
    if (!best || (cost(best) > 12 && taken.length > 3)) continue;
    taken.push(best);
    pen.strokeText(text, best[0], best[1]);
    pen.fillText(text, best[0], best[1]);
    if (--room < 1) break;
  }
}

export function markAt(pen, marks, place, x, y) {
  const away = (dot) => Math.hypot(place(dot.lon, dot.lat)[0] - x, place(dot.lon, dot.lat)[1] - y);
  const dot = marks.dots.findLast((each) => each.tip && away(each) <= Math.max(each.radius, 4));
  if (dot) return dot;
  const pixel = [x * devicePixelRatio, y * devicePixelRatio];
  const isOn = (path, width) => ((pen.lineWidth = width + 3), pen.isPointInStroke(path, ...pixel));
  return (
    marks.flows.findLast((flow) => flow.tip && isOn(curve(new Path2D(), course(flow, place)), flow.width)) ??
    marks.shapes.findLast((shape) => pen.isPointInPath(outline(shape, place), ...pixel, "evenodd")) ??
    marks.lines.findLast((line) => isOn(trace(new Path2D(), line.path, place), line.width))
  );
}
