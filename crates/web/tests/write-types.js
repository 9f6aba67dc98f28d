// Writes the API's types for tsc, from the description that a coordinator serves.

import { writeFileSync } from "node:fs";

import openapiTS, { astToString } from "openapi-typescript";

import { startCoordinator } from "./servers.js";

const coordinator = await startCoordinator();
const types = await openapiTS(await coordinator.get("openapi.json"));
writeFileSync(new URL("../types/openapi.d.ts", import.meta.url), astToString(types));
await coordinator.stop();
