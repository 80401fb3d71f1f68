// Draws Plotly figures in place: those on the screen at once, the others when the page is at rest.

import { isOnScreen, load } from "./elements.js";
import { act, page, pageIsKnown } from "./screen.js";

const REST_MS = 500;
const stale = new Set();
let resting;

function template({ ink, paper, family }) {
  const line = "rgba(140,150,162,0.35)";
  const axis = { automargin: true, ticks: "", gridcolor: line, title: { standoff: 12 } };
  return {
    data: { heatmap: [{ textfont: { color: ink } }] },
    layout: {
      font: { family, color: ink },
      margin: { pad: 5 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      hoverlabel: { bgcolor: paper, bordercolor: line, font: { family, color: ink } },
      xaxis: axis,
      yaxis: axis,
    },
  };
}

function draw(chart) {
  const { clientWidth: width, clientHeight: height } = chart;
  if (!window.Plotly || !stale.delete(chart)) return;
  chart.ariaBusy = false;
  chart.drawnSize = `${[width, height]}`;
  if (!width) return;
  const { data, layout } = JSON.parse(chart.figure);
  const whole = { ...layout, width, height, template: template(chart.look) };
  Plotly.react(chart, data, whole, { displayModeBar: false });
  if (!chart.isListening) listen(chart);
  chart.dispatchEvent(new Event("drawn", { bubbles: true }));
}

// A trace's `meta` may say which station or line each of its points opens.
function listen(chart) {
  const subjectOf = ({ points: [{ data, pointIndex }] }) => {
    const id = chart.opens && data.meta?.ids?.[pointIndex];
    return id ? [data.meta.opens, id] : undefined;
  };
  chart.isListening = true;
  chart.on("plotly_click", (event) => subjectOf(event) && act("open", subjectOf(event)));
  chart.on("plotly_hover", (event) => chart.classList.toggle("opens", !!subjectOf(event)));
  chart.on("plotly_unhover", () => chart.classList.remove("opens"));
}

function drawTheRest(after) {
  clearTimeout(resting);
  resting = setTimeout(() => {
    const [next] = stale;
    if (next) {
      draw(next);
      drawTheRest(20);
    }
  }, after);
}

async function refresh(chart) {
  stale.add(chart);
  chart.ariaBusy = true;
  await pageIsKnown;
  await load(page.plotly);
  if (isOnScreen(chart)) draw(chart);
  drawTheRest(REST_MS);
}

// So that the first chart, on whichever page, need not wait for its library.
pageIsKnown.then(() => setTimeout(() => load(page.plotly).catch(() => {}), REST_MS));

const seen = new IntersectionObserver((changes) =>
  changes.forEach(({ isIntersecting, target }) => isIntersecting && draw(target)),
);

export default function (chart, place) {
  seen.observe(chart);
  return {
    draw: ({ figure }, look) => refresh(Object.assign(chart, { figure, look, opens: place.data.opens })),
    resize: () => chart.drawnSize !== `${[chart.clientWidth, chart.clientHeight]}` && refresh(chart),
    remove() {
      stale.delete(chart);
      seen.unobserve(chart);
      window.Plotly?.purge(chart);
    },
  };
}
