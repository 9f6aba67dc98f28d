// The links by which a board's position is taken to another view.

import { link } from "../address.js";
import { el } from "../ui/dom.js";
import { positionParams } from "./position-address.js";

/** @typedef {import("../study/study.js").Study} Study */

/** @param {Study} study */
export const analysisLink = ({ tree, current }) =>
  el("a", { href: link("position", positionParams(tree, current)) }, "Analyse this position");

/** @param {Study} study */
export function playLink({ tree, current }) {
  const params = { ...positionParams(tree, current, current), side: tree.turn(current) };
  return el("a", { href: link("play", params) }, "Play from here");
}
