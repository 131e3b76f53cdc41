// Figures and times as people read them. The locale is that of the server's own sentences.

const LOCALE = "en";
const WHOLE = new Intl.NumberFormat(LOCALE);
const SHORT = new Intl.NumberFormat(LOCALE, {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});
const MOMENT = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeStyle: "short" });

export const whole = (number) => WHOLE.format(number);
export const figure = (value) => (typeof value === "number" ? SHORT.format(value) : (value ?? "–"));
export const fixed = (number, digits = 3) =>
  (+number.toFixed(digits)).toFixed(digits).replace("-", "−");
export const pValue = (p) => (p < 0.001 ? "p < 0.001" : `p = ${fixed(p)}`);
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const moment = (iso) => MOMENT.format(new Date(iso));

/** Never rounds to all or nothing. */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 - 1e-9 ? ">99%" : `${Math.round(share * 100)}%`;
}

/** A weight, which among hundreds of columns is a fraction of a percent. */
export const finePercent = (share) =>
  share >= 0.0005 && share < 0.0095
    ? `${fixed(100 * share, 1)}%`
    : percent(share).replace("<1", "<0.1");

/** Such as "income, by ratio". `shapes` are a clustering's. */
export const shapeOfColumn = (name, shapes) => Object.hasOwn(shapes, name) && shapes[name];
export const shaped = (name, shapes) =>
  [name, shapeOfColumn(name, shapes)].filter(Boolean).join(", ");

/** Rows count from 0 in the API and from 1 for people. */
export const rowNumber = (row) => whole(row + 1);

export function listed(names, most = 8) {
  const more = names.length - most;
  return names.slice(0, most).join(", ") + (more > 0 ? ` and ${whole(more)} more` : "");
}
