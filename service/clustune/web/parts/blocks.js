// The small pieces that every view is laid out with.

import { fill, h, uniqueId } from "../lib/dom.js";
import { percent, whole } from "../lib/format.js";
import { openDialog } from "../lib/popovers.js";
import { actionButton, errorSlot } from "../lib/problems.js";
import { explained, sentence } from "../lib/words.js";

/** A titled section. `flush` lets a table reach its edges. */
export function card({ title, hint, tools, flush, kind }, ...body) {
  const id = uniqueId();
  return h(
    "section.card",
    { "aria-labelledby": id, class: kind },
    h("header", h("h2", { id }, title), hint && h("p.hint", hint), tools && h("div.tools", tools)),
    h("div.body", { class: flush ? "flush" : "stack" }, body),
  );
}

export const heading = (title, about, tools) =>
  h("header.heading", h("div", h("h1", title), h("p.hint", about)), h("div.tools", tools));

export const empty = (title, text, ways) =>
  h("div.empty", h("h2", title), h("p.hint", text), ways && h("div.tools", ways));

/** Says `meanwhile` until `make()` has fetched its content, which holds nothing else up. */
export function later(selector, meanwhile, make) {
  const element = h(selector, h("span.hint", meanwhile));
  make().then(
    (content) => fill(element, content),
    (error) => fill(element, h("span.hint", explained(error))),
  );
  return element;
}

export const notice = (...content) => h("div.notice", content);

export const notes = (texts) =>
  texts.length > 0 &&
  h(
    "ul.notice",
    { tabindex: texts.length > 5 ? 0 : null },
    texts.map((t) => h("li", sentence(t))),
  );

/** A table that scrolls within its card, also by keyboard. */
export const table = (label, head, rows, kind) =>
  h(
    "div.scroll",
    { tabindex: 0, role: "group", "aria-label": label },
    h("table", { class: kind, "aria-label": label }, h("thead", h("tr", head)), h("tbody", rows)),
  );

/** Header cells. A title that starts with `#` heads numbers; one with `_` is only spoken. */
export const heads = (...titles) =>
  titles.filter(Boolean).map((title) => {
    const text = title.replace(/^[#_]/, "");
    const shown = title[0] === "_" ? h("span.unseen", text) : text;
    return h("th", { scope: "col", class: title[0] === "#" && "number" }, shown);
  });

/** `[name, value, explanation]` for each figure. */
export const facts = (entries) =>
  h(
    "dl.facts",
    entries
      .filter(Boolean)
      .map(([name, value, about]) =>
        h("div", h("dt", name), h("dd", value), about && h("dd.hint", about)),
      ),
  );

export const bar = (share, colour) =>
  h("span.bar", { style: { "--share": share, "--colour": colour ?? "var(--accent)" } });

export function meter(label, share) {
  const value = { "aria-valuenow": Math.round(share * 100), "aria-valuetext": percent(share) };
  return h("div.meter", { role: "progressbar", "aria-label": label, ...value }, bar(share));
}

const STATUSES = {
  queued: ["Searching", "live"],
  running: ["Searching", "live"],
  awaiting_feedback: ["Waiting for you", "live"],
  paused: ["Paused", "warn"],
  finished: ["Finished", "good"],
  failed: ["Failed", "bad"],
};

export const tag = (text, tone) => h("span.tag", { class: tone }, text);
export const statusTag = (status) => tag(...(STATUSES[status] ?? [status]));

/** Calls `turn(offset)`. It is kept across turns, so that its buttons keep the focus. */
export function pager(turn) {
  let page;
  const step = (label, by) =>
    actionButton("button.small", label, () => {
      const offset = page.offset + by * page.limit;
      return offset < page.total && offset > -page.limit && turn(Math.max(0, offset));
    });
  const [previous, next, range] = [step("Previous", -1), step("Next", 1), h("span.hint")];
  const element = h("div.pager", { hidden: true }, range, previous, next);
  element.show = (shown) => {
    const { offset, limit, total } = (page = shown);
    const last = Math.min(offset + limit, total);
    range.textContent = `${whole(Math.min(offset + 1, last))}–${whole(last)} of ${whole(total)}`;
    previous.ariaDisabled = offset === 0;
    next.ariaDisabled = last >= total;
    element.hidden = total <= limit && offset === 0;
  };
  return element;
}

export const confirmDelete = (what, consequence, work) =>
  openDialog(`Delete ${what}?`, (close) => {
    const slot = errorSlot();
    const confirm = actionButton("button.danger", "Delete", () => work().then(close), slot);
    const cancel = h("button", { onclick: close }, "Cancel");
    return [h("p", `${consequence} This cannot be undone.`), slot, h("div.tools", cancel, confirm)];
  });

export function deleteButton(what, consequence, work) {
  const onclick = () => confirmDelete(what, consequence, work);
  return h("button.small.quiet", { onclick, "aria-label": `Delete ${what}` }, "Delete");
}
