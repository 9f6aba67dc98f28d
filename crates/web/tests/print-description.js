// Prints the API's description as a coordinator serves it. The page's types are made from it.

import { startCoordinator } from "./servers.js";

const coordinator = await startCoordinator();
console.log(JSON.stringify(await coordinator.get("openapi.json")));
await coordinator.stop();
