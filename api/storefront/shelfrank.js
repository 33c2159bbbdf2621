// <shelfrank-list> and <shelfrank-badge>, for a shop's own pages. docs/storefront.md is their manual.
// Nothing here parses markup or adds a <style>, so catalog text stays text and a strict policy has nothing to refuse.
(() => {
  "use strict";
  if (customElements.get("shelfrank-list")) return; // the page has the script twice

  const api = new URL("api/v1/", document.currentScript.src);
  const timeoutMs = 5000;
  const idsPerRequest = 100;
  const maxIdBytes = 128;

  async function get(path, query) {
    const response = await fetch(new URL(`${path}?${query}`, api), { credentials: "omit", signal: AbortSignal.timeout(timeoutMs) });
    const body = await response.json();
    if (!response.ok) throw new Error(body.meta.message);
    return body.data.content;
  }

  function part(tag, name, ...children) {
    const element = document.createElement(tag);
    element.part = name;
    element.append(...children);
    return element;
  }

  function styles(text) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    return sheet;
  }

  // webAddress resolves an address from the catalog against the page. It returns "" unless that is http or https.
  function webAddress(text) {
    try {
      const address = new URL(text, document.baseURI);
      return text?.trim() && ["http:", "https:"].includes(address.protocol) ? address.href : "";
    } catch {
      return "";
    }
  }

  // localeOf returns the language in force at an element, or undefined for the browser's own.
  function localeOf(element) {
    const marked = element.closest("[lang]");
    if (!marked) return element.getRootNode().host && localeOf(element.getRootNode().host);
    try {
      return Intl.getCanonicalLocales(marked.getAttribute("lang").replaceAll("_", "-"));
    } catch {
      return undefined;
    }
  }

  function priceText({ price, currency }, locale) {
    if (price == null) return "";
    const style = currency ? { style: "currency", currency } : { minimumFractionDigits: 2 };
    return new Intl.NumberFormat(locale, style).format(price);
  }

  // RankedElement loads when it joins the page and when an attribute changes, and shows only the latest answer.
  // A subclass has load(), which resolves to the nodes to show, and puts them in its shadow root with show().
  class RankedElement extends HTMLElement {
    #turn = 0;
    #current = false;

    constructor(sheet, ...children) {
      super();
      this.attachShadow({ mode: "open" }).append(...children);
      this.shadowRoot.adoptedStyleSheets = [sheet];
    }

    connectedCallback() {
      if (!this.#current) this.#reload();
    }

    attributeChangedCallback(_, before, now) {
      if (before !== now) this.#reload();
    }

    get listName() {
      return this.getAttribute("list") || "best-sellers";
    }

    // query returns the segment and the named attributes as the API's parameters.
    query(...names) {
      const query = new URLSearchParams();
      for (const name of names) {
        if (this.getAttribute(name)) query.set(name, this.getAttribute(name));
      }
      // Only a following "name:" starts another segment, so a value may hold spaces and commas.
      for (const segment of (this.getAttribute("segment") ?? "").trim().split(/[\s,]+(?=[^\s,:]+:)/)) {
        if (segment) query.append("segment", segment);
      }
      return query;
    }

    async #reload() {
      const turn = ++this.#turn;
      this.#current = false;
      await null; // attributes that change together cause one request
      if (turn !== this.#turn || !this.isConnected) return;
      this.#current = true;
      this.setAttribute("state", "loading");
      const nodes = await this.load().catch((error) => console.warn(`<${this.localName}>: ${error.message}`));
      if (turn !== this.#turn) return;
      this.setAttribute("state", !nodes ? "failed" : nodes.length ? "ready" : "empty");
      this.show(nodes ?? []);
    }
  }

  // The height never depends on the answer or the pictures, so their arrival moves nothing.
  const listStyles = styles(`
    :host { display: block; height: var(--shelfrank-height, 20rem); contain: inline-size; }
    :host([hidden]) { display: none; }
    :host([collapsed]) { height: 0 !important; min-height: 0 !important; margin-block: 0 !important; overflow: hidden; }
    [part~=strip] { display: flex; flex-direction: column; height: 100%; }
    [part~=strip]:has(ol:empty) { display: none; }
    ol {
      display: flex; flex: 1 1 auto; gap: var(--shelfrank-gap, 1rem); min-height: 0; margin: 0; padding: 0; list-style: none;
      overflow: auto hidden; scroll-snap-type: x proximity; scrollbar-width: thin;
    }
    li { flex: none; width: var(--shelfrank-item-width, 11rem); scroll-snap-align: start; }
    [part~=card] { display: flex; flex-direction: column; height: 100%; color: inherit; text-decoration: none; }
    [part~=frame] {
      flex: 1 1 auto; position: relative; min-height: 0; aspect-ratio: 1; margin-bottom: .5rem; overflow: hidden;
      border-radius: var(--shelfrank-radius, .5rem); background: var(--shelfrank-picture-background, #8881);
    }
    img { position: absolute; width: 100%; height: 100%; object-fit: var(--shelfrank-picture-fit, contain); }
    span { flex: none; height: 1.35em; line-height: 1.35; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
    [part~=brand] { font-size: .8em; }
    [part~=name] { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; height: auto; white-space: normal; overflow-wrap: anywhere; }
    [part~=price] { font-weight: 600; }
    [part~=details] { display: flex; flex: none; flex-direction: column; height: 5.2em; }
    a:hover [part~=name] { text-decoration: underline; }
    a { position: relative; outline: none; }
    a:focus-visible::after {
      content: ""; position: absolute; inset: 0; border-radius: var(--shelfrank-radius, .5rem);
      border: 2px solid var(--shelfrank-accent, currentColor);
    }
    @media (prefers-reduced-motion: no-preference) {
      img { transition: scale .2s; }
      a:hover img { scale: 1.04; }
    }
  `);

  function card(item, locale) {
    const frame = part("div", "frame");
    const source = webAddress(item.imageUrl);
    if (source) {
      // The name beside it says what it shows.
      const picture = Object.assign(part("img", "picture"), { alt: "", loading: "lazy", src: source });
      picture.addEventListener("error", () => picture.remove());
      frame.append(picture);
    }
    const href = webAddress(item.url);
    const body = part(href ? "a" : "div", "card", frame, part("div", "details",
      part("span", "brand", item.brandName ?? ""),
      part("span", "name", item.productName || item.productId),
      part("span", "price", priceText(item, locale)),
    ));
    if (href) body.href = href;
    const entry = part("li", item.filled ? "item filled" : "item", body);
    entry.dataset.product = item.productId;
    return entry;
  }

  class ListElement extends RankedElement {
    static observedAttributes = ["list", "category", "brand", "segment", "size", "variants", "fill", "label", "lang"];
    #items;
    // An empty strip gives up its room only below the screen, where no shopper sees the page move.
    #sight = new IntersectionObserver((entries) => {
      const { isIntersecting, boundingClientRect } = entries.at(-1);
      if (!isIntersecting && boundingClientRect.top > 0 && !this.#items.firstChild) this.toggleAttribute("collapsed", true);
    });

    constructor() {
      const items = part("ol", "list");
      items.setAttribute("role", "list"); // Safari drops the role of a list without markers
      super(listStyles, part("div", "strip", document.createElement("slot"), items));
      this.#items = items;
    }

    async load() {
      const query = this.query("category", "brand", "size", "variants", "fill");
      if (!query.has("size")) query.set("size", 10);
      const items = await get(`lists/${encodeURIComponent(this.listName)}`, query);
      const locale = localeOf(this);
      return items.map((item) => card(item, locale));
    }

    show(cards) {
      const items = this.#items;
      this.#sight.disconnect();
      if (cards.length) this.removeAttribute("collapsed");
      else this.#sight.observe(this);
      items.replaceChildren(...cards);
      items.scrollLeft = 0;
      items.ariaLabel = this.getAttribute("label") ?? this.querySelector("h1, h2, h3, h4, h5, h6")?.textContent ?? null;
      // Links let the keyboard scroll the strip. Unless every product has one, the strip itself must take the focus.
      items.tabIndex = items.querySelectorAll("a").length < cards.length ? 0 : -1;
    }
  }

  // waiting holds, for each query that has yet to be sent, the products that badges want and the promise of their ranks.
  const waiting = new Map();

  // pageParsed resolves once the page's other badges have had their chance to ask.
  function pageParsed() {
    return new Promise((resolve) => {
      if (document.readyState === "loading") document.addEventListener("readystatechange", resolve, { once: true });
      else resolve();
    }).then(() => new Promise((resolve) => setTimeout(resolve)));
  }

  // requestRanks returns, for each id, the promise of its request's answer. Sorted ids let shoppers share a cached answer.
  function requestRanks(query, ids) {
    const ranks = new Map();
    const sorted = [...ids].sort();
    while (sorted.length) {
      const some = sorted.splice(0, idsPerRequest);
      const answer = get("ranks", `${query}&${new URLSearchParams(some.map((id) => ["productId", id]))}`);
      for (const id of some) ranks.set(id, answer);
    }
    return ranks;
  }

  async function ranksOf(id, query) {
    // The API would refuse such an id, and with it the ids of all the other badges.
    if (id.includes("\0") || new TextEncoder().encode(id).length > maxIdBytes) throw new Error(`${JSON.stringify(id)} is no product id`);
    if (!waiting.has(query)) {
      const ids = new Set();
      const sent = pageParsed().then(() => {
        waiting.delete(query);
        return requestRanks(query, ids);
      });
      waiting.set(query, { ids, sent });
    }
    const { ids, sent } = waiting.get(query);
    ids.add(id);
    const content = await (await sent).get(id);
    return content.find(({ productId }) => productId === id);
  }

  // A badge keeps a line of its own whether or not it is earned, so it moves nothing and tiles stay level.
  const badgeStyles = styles(`
    :host { display: block; height: var(--shelfrank-badge-height, 1.5rem); contain: inline-size; }
    :host([hidden]) { display: none; }
    span {
      display: block; box-sizing: border-box; width: fit-content; max-width: 100%; padding: 0 .6em;
      overflow: hidden; text-overflow: ellipsis; white-space: nowrap;
      font-size: .8rem; font-weight: 600; line-height: var(--shelfrank-badge-height, 1.5rem);
      border-radius: var(--shelfrank-radius, .5rem); color: var(--shelfrank-badge-color, #fff); background: var(--shelfrank-accent, #1f2933);
    }
  `);

  const levels = (category) => category.split(">").map((level) => level.trim());

  class BadgeElement extends RankedElement {
    static observedAttributes = ["product", "list", "category", "segment", "variants", "max-rank", "text", "overall-text", "lang"];

    constructor() {
      super(badgeStyles);
    }

    async load() {
      const id = this.getAttribute("product")?.trim();
      if (!id) return [];
      const query = this.query("variants");
      query.set("list", this.listName);
      const best = this.#best(await ranksOf(id, query.toString()));
      if (!best?.rank || best.rank > (Number(this.getAttribute("max-rank")) || 10)) return [];
      const text = best.category ? this.getAttribute("text") ?? "#{rank} in {category}" : this.getAttribute("overall-text") ?? "#{rank} overall";
      const words = { rank: best.rank.toLocaleString(localeOf(this)), category: levels(best.category ?? "").at(-1) };
      return [part("span", "badge", text.replace(/\{(rank|category)\}/g, (_, name) => words[name]))];
    }

    // #best picks the category asked for, or else the best rank, and of equal ranks the broadest category.
    #best({ rank, categoryRanks }) {
      const wanted = this.getAttribute("category");
      if (wanted) return categoryRanks.find(({ category }) => levels(category).join(">") === levels(wanted).join(">"));
      return categoryRanks.sort((a, b) => a.rank - b.rank || levels(a.category).length - levels(b.category).length)[0] ?? { rank };
    }

    show(nodes) {
      this.shadowRoot.replaceChildren(...nodes);
    }
  }

  customElements.define("shelfrank-list", ListElement);
  customElements.define("shelfrank-badge", BadgeElement);
})();
