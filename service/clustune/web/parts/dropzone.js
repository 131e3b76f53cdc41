// Takes a table's file, and asks whatever the server cannot tell from the file itself.

import { fill, h } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { attempt, errorSlot } from "../lib/problems.js";
import { LABELS, sentence } from "../lib/words.js";
import { meter } from "./blocks.js";
import { field, filledIn, folded, numberInput, select } from "./fields.js";

const KEEP_OR_DROP = { drop: "Leave it out", keep: "Keep it as data" };
const CHOICES = {
  format: { csv: "CSV or TSV", xlsx: "Excel", parquet: "Parquet", json: "JSON", arff: "ARFF" },
  decimal: { ".": "Point: 1,234.5", ",": "Comma: 1.234,5" },
  date_order: { day_first: "Day first", month_first: "Month first", year_first: "Year first" },
  header_row: { 0: "There is no header" },
  footer_rows: { 0: "Keep it as data" },
  totals_row: KEEP_OR_DROP,
  units_row: KEEP_OR_DROP,
};
const OTHERWISE = {
  header_row: (row) => `Row ${row} has the names`,
  footer_rows: () => "Leave it out",
};

const choiceText = (option, choice) =>
  new Map(Object.entries(CHOICES[option] ?? {})).get(choice) ??
  OTHERWISE[option]?.(choice) ??
  choice;

function readingOptions() {
  const text = (name, placeholder) => field(LABELS[name], h("input", { name, placeholder }));
  const rows = (name) => field(LABELS[name], numberInput(name, { min: 0, placeholder: "Found" }));
  const choice = (name) =>
    field(LABELS[name], select({ name }, [["", "Found"], ...Object.entries(CHOICES[name])]));
  return folded(
    "Reading options",
    h(
      "div.fields",
      [choice("format"), text("sheet"), text("delimiter", "Found"), text("encoding", "UTF-8")],
      [choice("decimal"), choice("date_order"), text("missing", "-999; none")],
      [rows("header_row"), choice("units_row"), choice("totals_row"), rows("footer_rows")],
    ),
  );
}

/** `send(form, {onProgress, signal})` posts the form; it is called again with each choice made. */
export function dropzone(title, send, extra) {
  const [status, slot, options] = [
    h("div.stack", { role: "status" }),
    errorSlot(),
    readingOptions(),
  ];
  const input = h("input", { type: "file", hidden: true, onchange: () => take(input.files[0]) });
  const choose = h("button.primary", { onclick: () => input.click() }, "Choose a file");

  function take(file, chosen = {}) {
    if (file) attempt(choose, () => post(file, chosen), slot);
    input.value = "";
  }

  async function post(file, chosen) {
    const { missing, ...given } = { ...filledIn(options), ...chosen };
    const spellings = missing?.split(";").map((each) => each.trim());
    const form = new FormData();
    form.set("options", JSON.stringify({ ...given, missing: spellings }));
    form.set("file", file);
    const cancelling = new AbortController();
    const [words, progress] = [h("p.hint.clip"), h("div")];
    const cancel = h("button.small", { onclick: () => cancelling.abort() }, "Cancel");
    const onProgress = (share) => {
      fill(words, share < 1 ? `Sending ${file.name}: ${percent(share)}` : `Reading ${file.name}…`);
      fill(progress, meter("Upload", share));
    };
    fill(status, h("div.heading.sending", words, cancel), progress);
    onProgress(0);
    try {
      await send(form, { onProgress, signal: cancelling.signal });
      fill(status);
    } catch (error) {
      fill(status);
      if (!error.problem?.choices?.length) throw error;
      ask(file, chosen, error.problem);
    }
  }

  function ask(file, chosen, { detail, option, choices }) {
    const buttons = choices.map((choice) => {
      const onclick = () => take(file, { ...chosen, [option]: choice });
      return h("button", { onclick }, choiceText(option, choice));
    });
    const question = h("b", `How should ${file.name} be read?`);
    fill(
      status,
      h("div.notice.stack", question, h("p", sentence(detail)), h("div.tools", buttons)),
    );
    buttons[0].focus();
  }

  const zone = h(
    "div.dropzone",
    {
      ondragover: () => zone.classList.add("over"),
      ondragleave: () => zone.classList.remove("over"),
      ondrop: (event) => {
        zone.classList.remove("over");
        take(event.dataTransfer.files[0]);
      },
    },
    h("p.lead", title),
    h("p.hint", "CSV, TSV, Excel, Parquet, JSON or ARFF"),
    h("div.tools", choose, extra),
    input,
  );
  return h("div.stack.upload", zone, status, slot, options);
}
