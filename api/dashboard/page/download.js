// CSV files: the products on show, and every product.
import { actionButton } from "./action.js";
import { board, boardParameters, showsEverything } from "./board.js";
import { call } from "./connection.js";
import { measure } from "./format.js";

/** Makes Excel read a file as UTF-8. */
const byteOrderMark = "\uFEFF";

/** Names all that tells one file from another. */
function fileName(answer, extent) {
  const { list, period, hour, from, to, segment = [], category, brand, weights } = answer;
  const parts = [
    list ?? (period === "CUSTOM" ? "span" : period),
    hour ? `${hour.slice(0, 13).replace("T", "-")}h` : list || from === to ? to : `${from}-to-${to}`,
    !list && `by-${measure(answer).name}`,
    ...segment, category, brand,
    showsEverything() && "everything-that-sold",
    weights && `weights-${Object.entries(weights).flat().join("-")}`,
    extent,
  ];
  return `${parts.filter(Boolean).map((part) => part.toLowerCase().replace(/[^\p{L}\p{N}.]+/gu, "-")).join("_")}.csv`;
}

/** The heading of the value that is ranked by. Orders, units and revenue also have a column among the counts. */
const valueHeading = (answer) => (answer.by === "score" ? measure(answer).name.toLowerCase() : `rankedBy${measure(answer).name}`);

/** A cell. An apostrophe keeps a spreadsheet from running a shop's text as a formula. */
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^[ \n]*[-=+@\t\r]/.test(value) ? `'${value}` : value;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function columnsOf(answer) {
  const [top] = answer.content;
  const own = (name) => [name, (item) => item[name]], flag = (name) => [name, (item) => Boolean(item[name])];
  const counts = top.breakdown ? ["views", "likes", "orders", "units", "revenue", "carriedOver", ...answer.list ? ["ordersInYear"] : []] : [];
  const signals = Object.keys(top.breakdown?.signals ?? {}).filter((name) => !["view", "like", "order"].includes(name));
  return [
    ...["rank", "productId", "productName", "brandName", "price", "previousRank"].map(own),
    ..."score" in top ? [[valueHeading(answer), (item) => item.score]] : [],
    ...counts.map((name) => [name, (item) => item.breakdown?.[name]]),
    ...answer.weights ? [["presentRank", (item) => item.present.rank], ["presentScore", (item) => item.present.score]] : [],
    own("currency"), own("url"), flag("inStock"), flag("hidden"),
    ...answer.list ? [flag("filled")] : [],
    ...signals.map((name) => [name, (item) => item.breakdown?.signals[name]]),
  ];
}

function save(name, ...content) {
  const href = URL.createObjectURL(new Blob(content, { type: "text/csv" }));
  Object.assign(document.createElement("a"), { download: name, href }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return `Saved ${name}.`;
}

/** The file is made here, from the answer on show. Asking the API again could give other figures. */
function saveShown() {
  const answer = board.data, items = answer.content, columns = columnsOf(answer);
  const rows = [columns.map(([heading]) => heading), ...items.map((item) => columns.map(([, value]) => cell(value(item))))];
  return save(fileName(answer, `ranks-${items[0].rank}-to-${items.at(-1).rank}`), byteOrderMark, ...rows.map((row) => `${row.join()}\n`));
}

async function saveEveryProduct() {
  const name = fileName(board.data, "every-product"), heading = valueHeading(board.data);
  const file = await call("rankings/export", { ...boardParameters(), format: "csv" }, { timeoutSeconds: 600, read: (response) => response.blob() });
  // The API calls the third column "score", whatever it holds.
  const start = `${byteOrderMark}rank,productId,`;
  return save(name, start, heading, file.slice(new Blob([start, "score"]).size));
}

export const downloadButton = () =>
  actionButton({ id: "csv", icon: "download", title: "Save these products as a CSV file", disabled: !board.data?.content.length, task: saveShown }, "CSV");

export const exportButton = () =>
  actionButton({ id: "export", kind: "link", busyLabel: "Exporting…", disabled: !board.data, task: saveEveryProduct }, "Export every product");
