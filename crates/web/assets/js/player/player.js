// The entry of a player's report, whose data are in its file.

import { follow } from "../address.js";
import { byId } from "../ui/dom.js";
import { themeSwitch } from "../ui/theme.js";
import { unpack } from "../report/packed.js";
import { playerPages } from "./player-pages.js";

const [report, games] = ["report", "games"].map((id) => JSON.parse(byId(id).textContent ?? ""));
/** @type {Collection} */
const packed = { game: "chess", headings: [], back: "Overview", services: {}, review: unpack };
const show = playerPages(report, games, packed);

byId("tools").append(themeSwitch());
follow((_, params, signal) => show(byId("view"), { params, signal }));
