// The cluster's figures: its load, workers, engines, pools and coordinators.

import { el, sized } from "../ui/dom.js";
import { section, table } from "../ui/table.js";
import { count, percent, whole } from "../words.js";

/** @param {Status} status */
export function statusCards(status) {
  const { workers, engines, pools, coordinators } = status;
  const none = el(
    "p",
    "muted",
    "No worker is connected. Start one with “plygrid worker --server URL”.",
  );
  const fleet = table(WORKERS, workers);
  // A long list scrolls, which the keyboard can only do with the focus.
  fleet.tabIndex = 0;
  return [
    el("div", "tiles", ...tiles(status)),
    el(
      "div",
      "pair",
      el("div", "stack fleet", section("Workers", workers.length > 0 ? fleet : none)),
      el(
        "div",
        "stack",
        engines.length > 0 && section("Engines", table(ENGINES, engines)),
        pools.length > 0 && section("Pools", table(POOLS, pools)),
        coordinators.length > 0 && section("Coordinators", table(COORDINATORS, coordinators)),
      ),
    ),
  ];
}

/** @param {Status} status */
function tiles({ workers, slots, busy_slots, engines, cache, version }) {
  const sum = (/** @type {"running_tasks" | "waiting_tasks"} */ name) =>
    engines.reduce((total, engine) => total + engine[name], 0);
  const asked = cache ? cache.hits + cache.misses : 0;
  /** @type {(title: string, figure: string, detail: Child) => HTMLElement} */
  const tile = (title, figure, detail) =>
    el(
      "div",
      "card tile",
      el("span", "muted", title),
      el("strong", "", figure),
      el("div", "muted", detail),
    );
  return [
    tile("Workers", whole(workers.length), `plygrid ${version}`),
    tile("Busy slots", `${whole(busy_slots)} / ${whole(slots)}`, meter(busy_slots, slots)),
    tile("Queue", whole(sum("waiting_tasks")), `${count(sum("running_tasks"), "task")} running`),
    cache?.up
      ? tile(
          "Cache hits",
          asked > 0 ? percent(cache.hits / asked) : "–",
          `${whole(cache.hits)} of ${count(asked, "position")}`,
        )
      : tile("Cache hits", "–", cache ? "The cache does not answer" : "The cache is off"),
  ];
}

/** @type {(part: number, all: number) => HTMLElement} */
const meter = (part, all) => sized(el("span", "meter"), all > 0 ? part / all : 0);

/** @type {import("../ui/table.js").Column<Status["workers"][number]>[]} */
const WORKERS = [
  {
    title: "Name",
    cell: ({ name, set_aside }) => [
      name,
      set_aside &&
        el(
          "span",
          { class: "state paused", title: "It failed too many tasks in a row" },
          "set aside",
        ),
    ],
  },
  { title: "Pool", kind: "extra muted", cell: ({ pool }) => pool ?? "–" },
  { title: "Engines", kind: "muted", cell: ({ engines }) => engines.join(", ") },
  {
    title: "Busy",
    kind: "figure",
    cell: ({ busy_slots, slots }) => [meter(busy_slots, slots), `${busy_slots} / ${slots}`],
  },
];

/** @type {import("../ui/table.js").Column<Status["engines"][number]>[]} */
const ENGINES = [
  { title: "Name", kind: "tight", cell: ({ name }) => name },
  { title: "Identity", kind: "extra muted", cell: ({ identity }) => identity },
  { title: "Slots", kind: "figure", cell: ({ slots }) => whole(slots) },
  { title: "Running", kind: "figure", cell: ({ running_tasks }) => whole(running_tasks) },
  { title: "Waiting", kind: "figure", cell: ({ waiting_tasks }) => whole(waiting_tasks) },
];

/** @type {import("../ui/table.js").Column<Status["pools"][number]>[]} */
const POOLS = [
  { title: "Name", cell: ({ name }) => name },
  { title: "Engine", kind: "muted", cell: ({ engine }) => engine },
  { title: "Slots", kind: "figure", cell: ({ slots }) => whole(slots) },
  { title: "Demand", kind: "figure", cell: ({ demand_slots }) => whole(demand_slots) },
];

/** @type {import("../ui/table.js").Column<Status["coordinators"][number]>[]} */
const COORDINATORS = [
  {
    title: "Address",
    cell: ({ address, answered, leaving }) => [
      address,
      (leaving || !answered) && el("span", "state paused", leaving ? "leaving" : "no answer"),
    ],
  },
  { title: "Version", kind: "extra muted", cell: ({ version }) => version },
  { title: "Workers", kind: "figure", cell: ({ workers }) => whole(workers) },
  { title: "Busy", kind: "figure", cell: ({ busy_slots, slots }) => `${busy_slots} / ${slots}` },
];
