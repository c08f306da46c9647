// Making elements. Text only ever goes in as text nodes, so no title can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string | null | false)} children
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter((child) => child !== null && child !== false));
  return made;
}

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} within
 */
export function find(selector, kind, within = document) {
  const found = within.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`the page has no ${selector}`);
}

/**
 * Sets a text only if it differs, so that a screen reader does not repeat it.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Handles the form of a dialog. After a failure it keeps what was typed, and shows the cause.
 * @param {HTMLDialogElement} dialog
 * @param {(fields: Record<string, FormDataEntryValue>) => Promise<unknown>} submit
 */
export function onSubmit(dialog, submit) {
  const form = find("form", HTMLFormElement, dialog);
  const button = find("[type=submit]", HTMLButtonElement, form);
  const error = find(".error", HTMLElement, form);
  dialog.querySelector("[data-close]")?.addEventListener("click", () => dialog.close());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(form)));
      form.reset();
      setText(error, "");
    } catch (cause) {
      setText(error, messageOf(cause));
    }
    button.disabled = false;
  });
}
