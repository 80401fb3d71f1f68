// Streets under a map, drawn by pydeck's MapLibre. Where their style cannot be had, there are none.

import { add, load } from "./elements.js";
import { page, pageIsKnown } from "./screen.js";

// The switch has the last word, since it can change without a run of the page.
let switched;

export function switchStreets({ data }) {
  switched = data.areOn;
  dispatchEvent(new Event("ridelens-streets"));
}

export function streetsFor(described, isDark) {
  return described && (switched ?? described.areOn) ? described[isDark ? "dark" : "light"] : undefined;
}

export default function (parent, credit, spec, camera, arrived) {
  const container = add(parent, "div", "streets");
  let map, isRemoved;
  const follow = () => map?.resize().jumpTo(camera());

  async function start() {
    const jsonInput = JSON.parse(spec);
    if (!(await fetch(jsonInput.mapStyle)).ok) return;
    await pageIsKnown;
    await load(page.pydeck);
    if (isRemoved) return;
    const { center, zoom } = camera();
    jsonInput.initialViewState = { longitude: center[0], latitude: center[1], zoom };
    // Our marks lie on a canvas of their own, so deck.gl's overlay only hands over its map.
    Object.assign(createDeck({ container, jsonInput }), {
      onRemove() {},
      onAdd(loaded) {
        map = loaded;
        if (isRemoved) setTimeout(() => map.remove());
        else credit.append(container.querySelector(".maplibregl-ctrl-attrib-inner"));
        container.dataset.drawn = "";
        follow();
        arrived();
        return document.createElement("div");
      },
    });
  }

  start().catch(() => {});
  return {
    follow,
    remove() {
      isRemoved = true;
      map?.remove();
      container.remove();
      credit.replaceChildren();
    },
  };
}
