// One step in the browser's history for each thing that the user does. Streamlit adds another
// whenever a page completes its address, and Back would then stay on that page.
if (!history.ridelens) {
  history.ridelens = true;
  const push = history.pushState.bind(history);
  let hasActed = false;
  for (const act of ["pointerdown", "keydown"]) addEventListener(act, () => (hasActed = true), true);
  addEventListener("popstate", () => (hasActed = false));
  history.pushState = (state, title, address) => {
    const isNewPage = new URL(address, location).pathname !== location.pathname;
    if (isNewPage || (hasActed && location.search)) push(state, title, address);
    else history.replaceState(state, title, address);
    hasActed = false;
  };
}
