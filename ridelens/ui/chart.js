// Draws Plotly figures in place: those on the screen at once, the others when the page is at rest.

const REST_MS = 500;
const stale = new Set();
let library, resting;

function load(address) {
  return (library ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: address });
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      library = undefined;
      reject(new Error("The charts could not be loaded. Reload the page."));
    };
    document.head.append(script);
  }));
}

function template(ink, paper, family) {
  const line = "rgba(140,150,162,0.35)";
  const axis = { automargin: true, ticks: "", gridcolor: line, title: { standoff: 12 } };
  return {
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
  const width = chart.parentElement?.clientWidth;
  chart.ariaBusy = false;
  if (stale.delete(chart) && (chart.drawnWidth = width)) {
    const { data, layout } = JSON.parse(chart.figure);
    const whole = { ...layout, width, template: template(...chart.look) };
    chart.plotly.react(chart, data, whole, { displayModeBar: false });
  }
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

function refresh(chart) {
  stale.add(chart);
  chart.ariaBusy = true;
  const { top, bottom } = chart.getBoundingClientRect();
  if (top < innerHeight && bottom > 0) draw(chart);
  drawTheRest(REST_MS);
}

const seen = new IntersectionObserver((changes) =>
  changes.forEach(({ isIntersecting, target }) => isIntersecting && draw(target)),
);
const resized = new ResizeObserver((changes) =>
  changes.forEach(({ target: { chart, clientWidth } }) => {
    if (chart.plotly && clientWidth !== chart.drawnWidth) refresh(chart);
  }),
);

export default async function ({ data, parentElement: parent }) {
  if (!parent.chart) {
    parent.chart = parent.appendChild(document.createElement("div"));
    parent.chart.className = "chart";
    seen.observe(parent.chart);
    resized.observe(parent);
  }
  const chart = parent.chart;
  chart.plotly = await load(data.library);
  const style = getComputedStyle(parent);
  const look = ["text-color", "background-color", "font"].map((name) =>
    style.getPropertyValue(`--st-${name}`),
  );
  if (chart.figure !== data.figure || `${chart.look}` !== `${look}`) {
    Object.assign(chart, { figure: data.figure, look });
    chart.style.height = `${data.height}px`;
    refresh(chart);
  }
  return () => {
    if (chart.isConnected) return;
    stale.delete(chart);
    seen.unobserve(chart);
    resized.unobserve(parent);
    chart.plotly.purge(chart);
  };
}
