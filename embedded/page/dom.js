// Helpers that make, find and update elements.
//
// Text only ever enters the page as text nodes, so nothing that a user wrote can become markup.

/**
 * Makes an element. A child that is a string becomes text, and one that is `null` is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string | null)} children
 */
export function element(tag, attributes, ...children) {
  const created = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    created.setAttribute(name, value);
  }
  for (const child of children) {
    if (child !== null) {
      created.append(child);
    }
  }
  return created;
}

/**
 * Finds an element that has to exist, and checks its type.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 */
export function find(selector, type, within = document) {
  const found = within.querySelector(selector);
  if (found instanceof type) {
    return found;
  }
  throw new Error(`the page has no ${selector}`);
}

/**
 * Sets an element's text only if it differs, so that a screen reader does not repeat it.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) {
    target.textContent = text;
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Whether a key was pressed as part of one of the browser's or the system's shortcuts.
 * @param {KeyboardEvent} event
 */
export function isBrowserShortcut(event) {
  return event.altKey || event.ctrlKey || event.metaKey;
}

/**
 * Whether keys that are pressed in `target` enter text or choose an option.
 * @param {?EventTarget} target
 */
export function takesKeys(target) {
  return target instanceof Element && target.matches("input, textarea, select");
}

/**
 * Replaces the children of `parent` unless they look the same, which keeps focus and selection.
 * @param {Element} parent
 * @param {...(Node | string)} children
 */
export function updateContent(parent, ...children) {
  const wanted = element("div", {}, ...children);
  if (wanted.innerHTML !== parent.innerHTML) {
    parent.replaceChildren(...wanted.childNodes);
  }
}

/**
 * Replaces the children of `parent`. A link or a labelled part that had the focus passes it to its successor.
 * @param {Element} parent
 * @param {...Node} children
 */
export function replaceKeepingFocus(parent, ...children) {
  const nameOf = (/** @type {?Element} */ part) => part?.getAttribute("href") ?? part?.getAttribute("aria-label");
  const focused = parent.contains(document.activeElement) && nameOf(document.activeElement);
  parent.replaceChildren(...children);

  const successor = [...parent.querySelectorAll("a, [tabindex]")].find((part) => nameOf(part) === focused);
  if (successor instanceof HTMLElement) {
    successor.focus({ preventScroll: true });
  }
}
