// What surrounds the panes: the theme, the connection's status, and the divider.

import { server } from "./api.js";
import { byId } from "./dom.js";
import { lasting } from "./storage.js";

const { documentElement: root } = document;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** Going back to the system's theme follows the system again. */
export function toggleTheme() {
  const system = prefersDark.matches ? "dark" : "light";
  const theme = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
  root.style.colorScheme = theme === system ? "" : theme;
  lasting.write("theme", root.style.colorScheme);
}

function setUpStatus() {
  const status = byId("status", HTMLElement);
  const words = { online: "Connected", offline: "No connection", locked: "Needs a token" };
  for (const [state, text] of Object.entries(words)) {
    server.addEventListener(state, () => {
      if (status.dataset.state !== state) [status.dataset.state, status.textContent] = [state, text];
    });
  }
}

function setUpDivider() {
  const [panes, divider] = [byId("panes", HTMLElement), byId("divider", HTMLElement)];
  /** @param {number} wanted The editor's share of the width, in percent. */
  const moveTo = (wanted) => {
    const share = `${Math.round(Math.max(20, Math.min(wanted, 75)) * 10) / 10}`;
    panes.style.setProperty("--editor", `${share}%`);
    divider.ariaValueNow = share;
    lasting.write("divider", share);
  };
  moveTo(Number(lasting.read().get("divider") ?? divider.ariaValueNow));
  divider.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  });
  divider.addEventListener("pointermove", ({ pointerId, clientX }) => {
    const { left, width } = panes.getBoundingClientRect();
    if (divider.hasPointerCapture(pointerId)) moveTo((100 * (clientX - left)) / width);
  });
  divider.addEventListener("keydown", ({ key }) => {
    moveTo(Number(divider.ariaValueNow) + ({ ArrowLeft: -4, ArrowRight: 4 }[key] ?? 0));
  });
}

export function setUpFrame() {
  root.style.colorScheme = lasting.read().get("theme") ?? "";
  if (/Mac|iPhone|iPad/.test(navigator.userAgent)) {
    for (const key of document.querySelectorAll("kbd"))
      key.textContent = key.textContent.replace("Ctrl", "⌘");
  }
  setUpStatus();
  setUpDivider();
}
