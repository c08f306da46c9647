// The dialog that adds a task.

import { focusCard } from "./card.js";
import { showResultOfWrite } from "./changes.js";
import { onSubmit, setOpen, setUpDialog } from "./dialogs.js";
import { find, setText } from "./dom.js";
import * as drafts from "./drafts.js";
import * as notices from "./notices.js";
import * as view from "./view.js";
import { taskNumbers, titleWarning } from "./words.js";

const DRAFT = "new";

const dialog = find("#create", HTMLDialogElement);
const form = find("form", HTMLFormElement, dialog);

export function setUp() {
  setUpDialog(dialog, "dialog");
  onSubmit(form, create);
  form.addEventListener("input", () => drafts.set(DRAFT, typedValues()));
  form.addEventListener("input", checkTitle);
  find("#new", HTMLElement).addEventListener("click", open);

  drafts.followSent(() => {
    if (drafts.get(DRAFT) === null) {
      showDraft();
    }
  });
  view.follow(() => {
    if (setOpen(dialog, view.get("dialog") === "new")) {
      showDraft();
    }
  });
}

export function open() {
  view.go({ dialog: "new" });
}

function typedValues() {
  return /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
}

function showDraft() {
  form.reset();

  /** @type {?Record<string, string>} */
  const draft = drafts.get(DRAFT);
  for (const [name, value] of Object.entries(draft ?? {})) {
    const control = form.elements.namedItem(name);
    if (control && "value" in control) {
      control.value = value;
    }
  }
  checkTitle();
}

function checkTitle() {
  setText(find(".error", HTMLElement, form), titleWarning(typedValues().title));
}

async function create() {
  const values = typedValues();
  const body = { ...values, after: taskNumbers(values.after) };

  /** @type {import("./types.js").Task} */
  const task = await drafts.sendOnce(DRAFT, `${view.projectPath()}/tasks`, body);

  // What was typed while the request was under way stays as the next draft.
  if (JSON.stringify(drafts.get(DRAFT)) === JSON.stringify(values)) {
    drafts.remove(DRAFT);
  }
  drafts.announceSent(DRAFT, values);

  // A new task is not in the archive, and would not be shown there.
  view.replace({ archived: "" });
  showResultOfWrite(task);
  notices.showResult(`Created task ${task.number}.`);

  if (view.get("dialog") === "new") {
    view.replace({ dialog: "" });
    focusCard(task.number);
  }
}
