// What the pieces share.

export function add(parent, tag, className = "", properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }, properties));
}

export function button(parent, label, text, onclick) {
  return add(parent, "button", "", { title: label, ariaLabel: label, textContent: text, onclick });
}

const scripts = new Map();

export function load(address) {
  const loading = (resolve, reject) =>
    add(document.head, "script", "", {
      src: address,
      onload: resolve,
      onerror: () => {
        scripts.delete(address);
        reject(new Error("The figure could not be loaded. Reload the page."));
      },
    });
  if (!scripts.has(address)) scripts.set(address, new Promise(loading));
  return scripts.get(address);
}

export function theme(element) {
  const style = getComputedStyle(element);
  const [ink, paper, family] = ["text-color", "background-color", "font"].map((name) =>
    style.getPropertyValue(`--st-${name}`),
  );
  return { ink, paper, family };
}

export function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return element.isConnected && top < innerHeight && bottom >= 0;
}

// A canvas of its parent's size, emptied, and ready to be drawn on in CSS pixels.
export function cleared(canvas, width, height) {
  const size = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineJoin = "round";
  return pen;
}

export function showTip(tip, text, x, y) {
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  const { clientWidth, clientHeight } = tip.parentElement;
  tip.style.left = `${Math.max(0, Math.min(x + 14, clientWidth - tip.offsetWidth))}px`;
  tip.style.top = `${y + 14 + tip.offsetHeight < clientHeight ? y + 14 : y - 14 - tip.offsetHeight}px`;
}
