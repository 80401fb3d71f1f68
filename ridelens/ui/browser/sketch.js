// Draws strokes, dots and numbers on a canvas, which is quicker than Plotly draws them.

import { add, cleared, showTip } from "./elements.js";

const MARGIN_PX = 14;
const LEGEND_PX = 26;

export default function (element) {
  const canvas = add(element, "canvas");
  const tip = add(element, "div", "tip", { hidden: true });
  let picture, look, place;

  function paint() {
    const { clientWidth: width, clientHeight: height } = element;
    if (!picture || !width) return;
    const pen = cleared(canvas, width, height);
    const top = MARGIN_PX + (picture.hasLegend ? LEGEND_PX : 0);
    const grown = Math.min(Math.max(Math.sqrt(width * height) / 420, 1), 2);
    place = (x, y) => [
      MARGIN_PX + x * (width - 2 * MARGIN_PX),
      top + (1 - y) * (height - top - MARGIN_PX),
    ];
    pen.font = `14px ${look.family}`;
    pen.textBaseline = "middle";
    let key = 0;
    for (const { ends, colour, width: thickness, isDashed, name } of picture.strokes) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: thickness, fillStyle: look.ink });
      pen.setLineDash(isDashed ? [3, 2] : []);
      const lines = ends.map(([x0, y0, x1, y1]) => [...place(x0, y0), ...place(x1, y1)]);
      if (picture.hasLegend && lines.length) {
        lines.push([key, 12, key + 24, 12]);
        pen.fillText(name, key + 30, 12);
        key += 46 + pen.measureText(name).width;
      }
      for (const [x0, y0, x1, y1] of lines) {
        pen.beginPath();
        pen.moveTo(x0, y0);
        pen.lineTo(x1, y1);
        pen.stroke();
      }
    }
    pen.setLineDash([]);
    for (const [x, y, size, colour, opacity] of picture.dots) {
      Object.assign(pen, { fillStyle: colour, globalAlpha: opacity });
      pen.beginPath();
      pen.arc(...place(x, y), (grown * size) / 2, 0, 2 * Math.PI);
      pen.fill();
    }
    Object.assign(pen, { globalAlpha: 1, font: `700 14px ${look.family}`, textAlign: "center" });
    for (const [x, y, text, ink, paper] of picture.numbers) {
      const [left, middle] = place(x, y);
      const at = [Math.min(left + 18, width - 13), Math.max(middle - 18, top - 4)];
      Object.assign(pen, { fillStyle: paper, strokeStyle: "#98a2ad", lineWidth: 1 });
      pen.beginPath();
      pen.arc(...at, 11, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
      pen.fillStyle = ink;
      pen.fillText(text, at[0], at[1] + 1);
    }
    element.dispatchEvent(new Event("drawn", { bubbles: true }));
  }

  canvas.onpointermove = ({ offsetX, offsetY }) => {
    const away = ([x, y]) => Math.hypot(place(x, y)[0] - offsetX, place(x, y)[1] - offsetY);
    const [dot] = picture.dots.filter((each) => away(each) < 8).sort((a, b) => away(a) - away(b));
    showTip(tip, dot?.[5], offsetX, offsetY);
  };
  canvas.onpointerleave = () => showTip(tip);
  return { draw: (...given) => (([picture, look] = given), paint()), resize: paint, remove() {} };
}
