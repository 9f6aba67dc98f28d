// The list of the reviews that this browser keeps.

import { link } from "../address.js";
import { button, el } from "../ui/dom.js";
import { section, sortableTable } from "../ui/table.js";
import { count, dotted } from "../words.js";

/** @typedef {import("../kept/kept-file.js").Label} Label */

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/**
 * @param {object} host
 * @param {(label: Label) => boolean} host.isRunning
 * @param {(label: Label) => void} host.finish
 * @param {(label: Label) => void} host.forget
 */
export function keptList({ isRunning, finish, forget }) {
  /** @param {Label} label */
  const tools = (label) => {
    const { name, games, isWhole } = label;
    const ask = () =>
      confirm(
        `Delete the review of ${name}, with ${count(games, "game")} and your own lines in them?`,
      );
    return el(
      "div",
      "buttons",
      !isWhole &&
        !isRunning(label) &&
        button({ "aria-label": `Finish ${name}` }, () => finish(label), "Finish"),
      button({ "aria-label": `Delete ${name}` }, () => ask() && forget(label), "Delete"),
    );
  };
  /** @type {import("../ui/table.js").Column<Label>[]} */
  const columns = [
    {
      title: "File",
      order: ({ name }) => name,
      cell: ({ id, name }) => el("a", { href: link("review", { file: id }) }, name),
    },
    {
      title: "Games",
      order: ({ games }) => games,
      cell: (label) =>
        dotted(
          label.games === 1 ? label.title : count(label.games, "game"),
          !label.isWhole && (isRunning(label) ? "under way" : "not finished"),
        ),
    },
    {
      title: "Reviewed",
      kind: "extra muted tight",
      order: ({ created }) => created,
      cell: ({ created }) => WHEN.format(created),
    },
    { title: "Actions", kind: "figure", cell: tools },
  ];
  const rows = sortableTable(columns, 10);
  const node = section("Kept in this browser", rows.node);
  node.hidden = true;
  return {
    node,
    /** @param {Label[]} labels Oldest first. */
    show(labels) {
      rows.show(labels.toReversed());
      node.hidden = labels.length === 0;
    },
  };
}
