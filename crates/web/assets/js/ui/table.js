// Tables, plain and sortable.

import { button, el, patch } from "./dom.js";
import { whole } from "../words.js";

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {string} [hint] What a short title stands for.
 * @property {(row: T) => Child | Child[]} cell
 * @property {(row: T) => string | number | null} [order] Makes it sortable.
 * @property {string} [kind] Its class: `figure` aligns right, and `extra` is dropped on a phone.
 */

const COLLATOR = new Intl.Collator(undefined, { numeric: true });

/**
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} rows
 * @param {(column: Column<T>) => HTMLElement} [header]
 */
export function table(columns, rows, header = ({ title, kind }) => el("th", kind, title)) {
  const body = rows.map((row) =>
    el("tr", "", ...columns.map(({ cell, kind }) => el("td", kind, ...[cell(row)].flat()))),
  );
  const head = el("thead", "", el("tr", "", ...columns.map(header)));
  return el("div", "scroll", el("table", "data", head, el("tbody", "", ...body)));
}

/**
 * A table that sorts by its headers, and shows a page of rows at a time so that it stays quick.
 * @template T
 * @param {Column<T>[]} columns
 * @param {number} page
 */
export function sortableTable(columns, page) {
  const node = el("div");
  /** @type {T[]} */
  let rows = [];
  /** @type {Column<T> | undefined} */
  let sorted;
  let descending = false;
  let shown = page;

  /** @param {Column<T>} column */
  const header = (column) => {
    const sort = () => {
      descending = column === sorted ? !descending : Boolean(column.kind?.includes("figure"));
      sorted = column;
      draw();
    };
    const direction = column === sorted && (descending ? "descending" : "ascending");
    const label = column.order ? button("sort", sort, column.title) : column.title;
    return el("th", { class: column.kind, title: column.hint, "aria-sort": direction }, label);
  };

  /** @type {(a: T, b: T) => number} */
  const compare = (a, b) => {
    const [x = null, y = null] = [sorted?.order?.(a), sorted?.order?.(b)];
    if (x === null || y === null) return Number(x === null) - Number(y === null);
    const order = typeof x === "number" ? x - Number(y) : COLLATOR.compare(x, String(y));
    return descending ? -order : order;
  };

  const more = () => {
    shown += Math.max(page, 100);
    draw();
  };

  function draw() {
    const hidden = rows.length - shown;
    patch(
      node,
      rows.length > 0 && table(columns, rows.toSorted(compare).slice(0, shown), header),
      hidden > 0 && button("more", more, `Show more (${whole(hidden)} left)`),
    );
  }

  return {
    node,
    /** @param {T[]} all */
    show(all) {
      rows = all;
      draw();
    },
  };
}

/**
 * @param {string} title
 * @param {...Child} children
 */
export function section(title, ...children) {
  return el("section", { class: "card", "aria-label": title }, el("h2", "", title), ...children);
}
