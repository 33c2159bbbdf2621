// What the page knows of the shop as a whole.
import { can } from "./connection.js";
import { Resource } from "./resource.js";
import { view } from "./view.js";

export const status = new Resource({ wanted: () => ["status", {}], seconds: () => 5 });

const groups = new Resource({ wanted: () => ["groups", { segment: view.segment }], seconds: () => 30 });

export const shopWeights = new Resource({ wanted: () => can("admin") && ["weights", "edit"].includes(view.panel) && ["weights", {}] });

/** The shop's day, hour, zone, currency, health and days with data. It is empty until the status has arrived. */
export const shop = () => status.data ?? {};

/** What there is to choose from. */
export const choices = () => groups.data ?? groups.previous ?? { categories: [], brands: [], segments: {}, lists: [] };
