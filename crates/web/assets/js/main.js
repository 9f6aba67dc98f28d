// The page's entry: finds out what the coordinator offers, and shows the view that the address names.

import { follow, leave, parse } from "./address.js";
import { clusterView } from "./cluster/cluster.js";
import { fetchInfo } from "./coordinator/fleet.js";
import { askForToken, token, tokenEvents } from "./coordinator/token.js";
import { Refusal } from "./coordinator/transport.js";
import { catchDrops } from "./library/intake.js";
import { forgetOthers } from "./library/kept-file.js";
import { Library } from "./library/library.js";
import { shelfEvents } from "./library/shelf.js";
import { PlayView } from "./play/play.js";
import { PositionView } from "./position/position.js";
import { tell } from "./ui/banner.js";
import { button, byId, el } from "./ui/dom.js";
import { themeSwitch } from "./ui/theme.js";
import { capital, cause } from "./words.js";

const NAMES = /** @type {const} */ (["position", "review", "play", "cluster"]);
const FULL =
  "This browser is not keeping new reviews, so they last only until the page closes. Download those that you need, or delete older ones.";

const main = byId("view");
const tokenButton = button(
  { class: "quiet", hidden: true },
  () =>
    askForToken(
      "Give another token, or none. That deletes the reviews which this browser keeps for the present one.",
    ),
  "Token",
);

/** @param {string} wanted */
const viewNamed = (wanted) => NAMES.find((name) => name === wanted) ?? "position";

/** @param {Info} info */
function start(info) {
  const library = new Library(info);
  const review = (/** @type {File[]} */ files) => library.take(files);
  const position = new PositionView(info, review);
  /** @type {Record<NAMES[number], View>} */
  const views = {
    position,
    review: library,
    play: new PlayView(info, review),
    cluster: clusterView(info),
  };
  catchDrops((files) => {
    const trees = files.filter(({ name }) => /\.json$/i.test(name));
    const games = files.filter((file) => !trees.includes(file));
    if (games.length > 0) review(games);
    if (trees.length > 1) tell("Only one tree can be open, so this is the first.");
    if (trees[0]) position.openTree(trees[0]).then(leave, (error) => tell(cause(error)));
  });

  follow((wanted, params, signal) => {
    const name = viewNamed(wanted);
    for (const other of NAMES) byId(`to-${other}`).ariaCurrent = other === name ? "page" : null;
    document.title = `${capital(name)} · plygrid`;
    const view = views[name];
    if (!view.node.isConnected) {
      main.replaceChildren(view.node);
      scrollTo(0, 0);
    }
    view.enter(params, signal);
  });
}

async function connect() {
  try {
    const info = await fetchInfo();
    if (info.caller) await forgetOthers(info.caller);
    tokenButton.hidden = !token();
    start(info);
  } catch (error) {
    const locked = error instanceof Refusal && error.status === 401;
    const alert = el("p", { class: locked ? "notice" : "error", role: "alert" }, cause(error));
    const retry = button("primary", connect, locked ? "Give a token" : "Try again");
    main.replaceChildren(el("div", "sheet narrow", alert, retry));
    tokenButton.hidden = !locked && !token();
  }
}

/** A view's tab leads back to where that view was left, and so never resets a board. */
function rememberPlaces() {
  const tabs = [["position", "home"], ...NAMES.map((name) => [name, `to-${name}`])];
  addEventListener("hashchange", ({ oldURL }) => {
    const { hash } = new URL(oldURL);
    const [left, entered] = [hash, location.hash].map((each) => viewNamed(parse(each)[0]));
    for (const [name, id = ""] of tabs) {
      if (name === left) byId(id).setAttribute("href", hash || `#${left}`);
      // From within the Review view, its tab leads to the list.
      if (name === entered) byId(id).setAttribute("href", `#${name}`);
    }
  });
  for (const [name, id = ""] of tabs.filter(([each]) => each !== "review")) {
    byId(id).onclick = (event) => {
      const isHere = viewNamed(parse(location.hash)[0]) === name;
      if (isHere && !event.ctrlKey && !event.metaKey) event.preventDefault();
    };
  }
}

byId("tools").append(tokenButton, themeSwitch());
rememberPlaces();
shelfEvents.addEventListener("full", () => (byId("unkept").textContent = FULL));
// Nothing that the last token has fetched may stay in any view.
tokenEvents.addEventListener("change", async () => {
  if (!token()) await forgetOthers(null);
  location.reload();
});
await connect();
