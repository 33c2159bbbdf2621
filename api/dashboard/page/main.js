// Each module wires up its own part of the page, and draws it when the view or the key changes.
import "./board.js";
import "./product.js";
import "./strip.js";
import { identify } from "./key.js";
import { go, view } from "./view.js";
import { closeWeights, isPreviewing } from "./weights.js";

addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || document.querySelector("dialog[open]")) return;
  if (view.product) go({ product: "" });
  else if (isPreviewing()) closeWeights();
});

identify();
