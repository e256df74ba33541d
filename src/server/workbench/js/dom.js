// Builds elements. Strings only ever become text nodes or attributes, so stored text cannot become markup.

/**
 * @typedef {Node | string | false | null | undefined} Child
 * @typedef {Record<string, string | number | boolean | undefined>} Attributes
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} attributes A string is the class.
 * @param {...(Child | Child[])} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = withAttributes(document.createElement(tag), attributes);
  fill(element, ...children);
  return element;
}

/**
 * @param {string} tag
 * @param {string | Attributes} attributes
 */
export function svg(tag, attributes) {
  return withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {string | Attributes} attributes
 */
function withAttributes(element, attributes) {
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : `${value}`);
  }
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) if (child) element.append(child);
}

/**
 * An element of index.html.
 * @template {HTMLElement} E
 * @param {string} id
 * @param {new () => E} type
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new TypeError(`#${id} is no ${type.name}`);
}

/** @param {string} name A symbol at the end of index.html. */
export function icon(name) {
  const image = svg("svg", { class: "icon", "aria-hidden": "true" });
  image.append(svg("use", { href: `#icon-${name}` }));
  return image;
}

/**
 * @param {string | Attributes} attributes
 * @param {() => unknown} action
 * @param {...(Child | Child[])} children
 */
export function button(attributes, action, ...children) {
  const element = el("button", attributes, ...children);
  element.type = "button";
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {string} name
 * @param {string} label
 * @param {() => unknown} action
 */
export function iconButton(name, label, action) {
  return button({ class: "quiet square", title: label, "aria-label": label }, action, icon(name));
}

/**
 * Shows a dialog until it is closed.
 * @param {HTMLDialogElement} dialog
 * @returns {Promise<boolean>} Whether it was closed by its button with the value "yes".
 */
export function converse(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

/**
 * Asks before something is removed.
 * @param {string} question
 * @param {string} consequence
 * @param {string} verb
 */
export function confirmed(question, consequence, verb) {
  byId("confirm-question", HTMLElement).textContent = question;
  byId("confirm-consequence", HTMLElement).textContent = consequence;
  byId("confirm-yes", HTMLElement).textContent = verb;
  return converse(byId("confirm-dialog", HTMLDialogElement));
}

/**
 * Lets the arrow keys, Home and End move among items that are one stop for Tab.
 * @param {HTMLElement} container
 * @param {string} selector Finds the items.
 */
export function arrowKeys(container, selector) {
  const items = () => [...container.querySelectorAll(selector)].filter((it) => it instanceof HTMLElement);
  container.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLElement && target.matches(selector))) return;
    for (const item of items()) item.tabIndex = item === target ? 0 : -1;
  });
  container.addEventListener("keydown", (event) => {
    const all = items();
    const at = all.findIndex((item) => item === event.target);
    const next = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: all.length - 1 }[event.key];
    if (at < 0 || next === undefined) return;
    event.preventDefault();
    all[next]?.focus();
  });
}
