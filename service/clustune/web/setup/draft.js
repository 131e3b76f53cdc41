// What has been set up so far, kept in the tab so that a reload loses nothing.

export function openDraft(dataset) {
  const key = `clustune.draft.${dataset.id}.${dataset.version}`;
  const stored = JSON.parse(sessionStorage.getItem(key)) ?? {};
  return {
    /** The form's values by name. */
    values: stored.values ?? {},
    /** `{kind, used}` by column name, where either was changed. */
    overrides: new Map(stored.overrides),
    representations: stored.representations ?? [],
    save() {
      sessionStorage.setItem(key, JSON.stringify({ ...this, overrides: [...this.overrides] }));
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
