// What has been set up so far, kept in the tab so that a reload loses nothing.

import { kept } from "../lib/tab.js";

export function openDraft(dataset) {
  const key = `draft.${dataset.id}.${dataset.version}`;
  const stored = kept.get(key) ?? {};
  return {
    /** The form's values by name. */
    values: stored.values ?? {},
    /** `{kind, used, shape}` by column name, where any was changed. */
    overrides: new Map(stored.overrides),
    matters: stored.matters ?? [],
    representations: stored.representations ?? [],
    save() {
      kept.set(key, { ...this, overrides: [...this.overrides] });
    },
    /** Puts the kept values back into the controls within `container`. */
    restore(container) {
      for (const control of container.querySelectorAll("[name]")) {
        const value = this.values[control.name];
        if (value === undefined) continue;
        if (control.type !== "radio") control.value = value;
        else if (control.value === value) control.checked = true;
      }
    },
  };
}
