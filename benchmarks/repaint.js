// Times one change of a control. `timing.screen` is the frame after the last change to a finding,
// figure or map with its middle on the screen; `timing.page` is when the server has sent the whole page.
() => {
  const app = document.querySelector("[data-testid=stApp]");
  const t = (window.timing = {});
  const painted = (name) =>
    requestAnimationFrame(() => setTimeout(() => (t[name] = performance.now() - t.start)));
  for (const kind of ["keydown", "pointerup"])
    addEventListener(kind, () => (t.start ??= performance.now()), { once: true, capture: true });

  const onScreen = new Set();
  const shown = ".chart, .js-plotly-plot, .finding, .numbers, .note, .legend, .heading, canvas";
  for (const place of document.querySelectorAll("[data-testid=stMain] .stElementContainer")) {
    const { top, height } = place.getBoundingClientRect();
    const middle = top + height / 2;
    if (place.querySelector(shown) && 0 < middle && middle < innerHeight) onScreen.add(place);
  }
  const changed = (nodes) => {
    if (t.start && nodes.some((node) => onScreen.has(node.closest(".stElementContainer"))))
      painted("screen");
  };
  // Streamlit's own chart, on the floor's page, comes in a new container each time.
  const isNew = (node) => node.closest(".stPlotlyChart .js-plotly-plot");
  window.watcher?.disconnect();
  window.watcher = new MutationObserver((changes) => {
    const nodes = changes.map((change) => change.target);
    if (t.start && nodes.includes(app) && app.dataset.testScriptState == "notRunning")
      painted("page");
    if (t.start && nodes.some(isNew)) painted("screen");
    changed(nodes.filter((node) => node.closest(".chart, .stHtml")));
  });
  window.watcher.observe(document.querySelector("[data-testid=stMain]"), {
    subtree: true,
    childList: true,
    attributeFilter: ["d", "href"],
  });
  window.watcher.observe(app, { attributeFilter: ["data-test-script-state"] });

  // A map is a canvas, whose change no element shows, so its new data is watched.
  const gl = WebGL2RenderingContext.prototype;
  gl.plainUpload ??= gl.bufferSubData;
  gl.bufferSubData = function (kind, ...rest) {
    if (kind != this.UNIFORM_BUFFER) changed([this.canvas]);
    return gl.plainUpload.call(this, kind, ...rest);
  };
}
