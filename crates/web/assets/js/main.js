// The page's entry: finds out what the coordinator offers, and shows the view that the address names.

import { follow, leave, parse } from "./address.js";
import { clusterView } from "./cluster/cluster.js";
import { fetchInfo } from "./coordinator/fleet.js";
import { askForToken, token, tokenEvents } from "./coordinator/token.js";
import { Refusal } from "./coordinator/transport.js";
import { catchDrops } from "./library/intake.js";
import { forgetOthers } from "./kept/owners.js";
import { Library } from "./library/library.js";
import { shelfEvents } from "./kept/shelf.js";
import { PlayView } from "./play/play.js";
import { PositionView } from "./position/position.js";
import { tell } from "./ui/banner.js";
import { button, byId, el } from "./ui/dom.js";
import { recall, remember } from "./ui/session.js";
import { themeSwitch } from "./ui/theme.js";
import { capital, cause } from "./words.js";

const NAMES = /** @type {const} */ (["position", "review", "play", "cluster"]);
const FULL =
  "This browser is not keeping new reviews, so they last only until the page closes. Download those that you need, or delete older ones.";

let isSignedIn = false;
const main = byId("view");
const tokenButton = button(
  { class: "quiet", hidden: true },
  () => askForToken("Give another token, or none to sign out and delete its reviews."),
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
    isSignedIn = Boolean(info.caller);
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
  /** @type {Record<string, string>} */
  const places = recall("places") ?? {};
  const viewAt = (/** @type {string} */ hash) => viewNamed(parse(hash)[0]);
  const point = () => {
    for (const [name = "", id = ""] of tabs) {
      // From within the Review view, its tab leads to the list.
      byId(id).setAttribute("href", (name !== viewAt(location.hash) && places[name]) || `#${name}`);
    }
  };
  addEventListener("hashchange", ({ oldURL }) => {
    const { hash } = new URL(oldURL);
    places[viewAt(hash)] = hash;
    remember("places", places);
    point();
  });
  point();
  for (const [name, id = ""] of tabs.filter(([each]) => each !== "review")) {
    byId(id).onclick = (event) => {
      const isHere = viewAt(location.hash) === name;
      if (isHere && !event.ctrlKey && !event.metaKey) event.preventDefault();
    };
  }
}

byId("tools").append(tokenButton, themeSwitch());
rememberPlaces();
shelfEvents.addEventListener("full", () => (byId("unkept").textContent = FULL));
// Nothing that the last token has fetched may stay in any view.
tokenEvents.addEventListener("change", async () => {
  // To give up a token that was never accepted is not to sign out.
  if (isSignedIn && !token()) await forgetOthers(null);
  location.reload();
});
await connect();
