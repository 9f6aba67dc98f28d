// The page's entry: finds out what the coordinator offers, and shows the view that the address names.

import { follow } from "./address.js";
import * as api from "./coordinator/cluster-api.js";
import { Refusal } from "./coordinator/transport.js";
import { clusterView } from "./cluster/cluster.js";
import { button, byId, el } from "./ui/dom.js";
import { PositionView } from "./position/position.js";
import { ReviewPage } from "./review/review-page.js";
import { themeSwitch } from "./ui/theme.js";
import { askForToken, token, tokenEvents } from "./coordinator/token.js";
import { capital, cause } from "./words.js";

/** @type {Record<"position" | "review" | "cluster", View>} */
const views = { position: new PositionView(), review: new ReviewPage(), cluster: clusterView() };
const main = byId("view");
const tokenButton = button("quiet", () => askForToken("Give another token, or none."), "Token");
/** @type {Info | undefined} */
let info;
let current = "";

/** @param {string | undefined} name */
const viewNamed = (name) => (name === "review" || name === "cluster" ? name : "position");

/** @type {Parameters<typeof follow>[0]} */
function show(wanted, params, signal) {
  const name = viewNamed(wanted);
  for (const other of Object.keys(views)) {
    byId(`to-${other}`).ariaCurrent = other === name ? "page" : null;
  }
  byId(`to-${name}`).setAttribute("href", `#${name}`);
  document.title = `${capital(name)} · plygrid`;
  if (!info) return;
  const view = views[name];
  if (!view.node.isConnected) main.replaceChildren(view.node);
  if (name !== current) scrollTo(0, 0);
  current = name;
  view.enter(params, info, signal);
}

async function connect() {
  let locked = false;
  try {
    info = await api.info();
  } catch (error) {
    info = undefined;
    locked = error instanceof Refusal && error.status === 401;
    const alert = el("p", { class: locked ? "notice" : "error", role: "alert" }, cause(error));
    const retry = button("primary", connect, locked ? "Give a token" : "Try again");
    main.replaceChildren(el("div", "sheet narrow", alert, retry));
  }
  tokenButton.hidden = !locked && !token();
  refresh();
}

tokenButton.hidden = true;
byId("tools").append(tokenButton, themeSwitch());
tokenEvents.addEventListener("change", connect);
// A view's tab leads back to where that view was left.
addEventListener("hashchange", ({ oldURL }) => {
  const { hash } = new URL(oldURL);
  const left = viewNamed(hash.slice(1).split("?")[0]);
  byId(`to-${left}`).setAttribute("href", hash || `#${left}`);
});
const refresh = follow(show);
await connect();
