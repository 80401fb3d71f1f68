// Times one change of a control, in milliseconds from it. `first` and `last` are the frames after the
// first and the last change on the screen; `page` is when the server has sent all; `frames` counts the
// pictures that a slider's frames gave.
() => {
  window.stopTiming?.abort();
  const { signal } = (window.stopTiming = new AbortController());
  const app = document.querySelector("[data-testid=stApp]");
  const t = (window.timing = { frames: 0 });
  // The page's own listener may draw before the one below has heard of the click.
  const painted = (note, at = performance.now()) =>
    requestAnimationFrame(() => setTimeout(() => at >= t.start && note(performance.now() - t.start)));
  const changed = () => painted((ms) => ((t.first ??= ms), (t.last = ms)));
  const listen = (kind, hear) => addEventListener(kind, hear, { capture: true, signal });
  const isSeen = (node) => node.getBoundingClientRect().top < innerHeight;

  for (const kind of ["keydown", "pointerup"]) listen(kind, (event) => (t.start ??= event.timeStamp));
  listen("drawn", ({ target }) => isSeen(target) && changed());
  let isCounted = false;
  listen("ridelens-frame", () => {
    changed();
    if (!isCounted) requestAnimationFrame(() => (t.frames++, (isCounted = false)));
    isCounted = true;
  });

  const finding = () => document.querySelector("[data-slot=finding]")?.textContent;
  let said = finding();
  const watcher = new MutationObserver((changes) => {
    const nodes = changes.map((change) => change.target);
    if (nodes.includes(app) && app.dataset.testScriptState == "notRunning") painted((ms) => (t.page = ms));
    // Streamlit's own chart is on the floor's page.
    if (said !== (said = finding()) || nodes.some((node) => node.closest(".stPlotlyChart .js-plotly-plot")))
      changed();
  });
  const main = document.querySelector("[data-testid=stMain]");
  watcher.observe(main, { subtree: true, childList: true, attributeFilter: ["d"] });
  watcher.observe(app, { attributeFilter: ["data-test-script-state"] });
  signal.onabort = () => watcher.disconnect();
}
