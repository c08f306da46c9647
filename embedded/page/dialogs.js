// Opens and closes the dialogs, and handles their forms.

import { find, setText } from "./dom.js";
import * as notices from "./notices.js";
import * as view from "./view.js";

/**
 * Makes a dialog take a parameter out of the address when the user closes it.
 * @param {HTMLDialogElement} dialog
 * @param {string} parameter
 */
export function setUpDialog(dialog, parameter) {
  const close = () => view.go({ [parameter]: "" });

  for (const button of dialog.querySelectorAll("[data-close]")) {
    button.addEventListener("click", close);
  }
  // The browser fires this for Escape.
  dialog.addEventListener("cancel", close);
}

/**
 * Returns whether that changed anything.
 * @param {HTMLDialogElement} dialog
 * @param {boolean} isOpen
 */
export function setOpen(dialog, isOpen) {
  if (dialog.open === isOpen) {
    return false;
  }

  if (isOpen) {
    dialog.showModal();
  } else {
    dialog.close();
  }
  notices.followDialogs();
  return true;
}

/**
 * Calls `submit` for a form, and shows its error. Ctrl+Enter also submits it from a text area.
 * @param {HTMLFormElement} form
 * @param {() => Promise<unknown>} submit
 */
export function onSubmit(form, submit) {
  let isBusy = false;

  form.addEventListener("submit", async (event) => {
    event.preventDefault();

    // Disabling the button would stop a second click too, but would take the focus from it.
    if (isBusy) {
      return;
    }
    isBusy = true;
    form.setAttribute("aria-busy", "true");
    if (!(await notices.attempt(submit))) {
      // The error lies over the bottom of a dialog that scrolls.
      event.submitter?.scrollIntoView({ block: "center" });
    }
    form.removeAttribute("aria-busy");
    isBusy = false;
  });

  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      form.requestSubmit();
    }
  });
}

/**
 * Asks before a step that does harm, and returns whether the user wants it.
 * @param {string} question
 * @param {string} consequence
 * @param {{no: string, yes: string}} answers The labels of the two buttons.
 * @returns {Promise<boolean>}
 */
export function confirm(question, consequence, answers) {
  const dialog = find("#confirm", HTMLDialogElement);
  setText(find("h2", HTMLElement, dialog), question);
  setText(find("p", HTMLElement, dialog), consequence);
  setText(find("[value=no]", HTMLElement, dialog), answers.no);
  setText(find("[value=yes]", HTMLElement, dialog), answers.yes);

  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}
