// Builds and updates elements. A string only ever becomes a text node or an attribute's value.

/** @typedef {string | Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} node
 * @param {Attributes} attributes A string is the class.
 * @param {Child[]} children
 */
function build(node, attributes, children) {
  const named = typeof attributes === "string" ? { class: attributes || null } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (value === null || value === undefined || value === false) continue;
    node.setAttribute(name, value === true ? "" : String(value));
  }
  node.append(...present(children));
  return node;
}

/** @param {Child[]} children */
function present(children) {
  return children.flatMap((child) =>
    child ? [typeof child === "string" ? new Text(child) : child] : [],
  );
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function el(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Attributes} attributes
 * @param {() => void} run
 * @param {...Child} children
 */
export function button(attributes, run, ...children) {
  const node = el("button", attributes, ...children);
  node.type = "button";
  node.onclick = run;
  return node;
}

/**
 * Gives an element a `--share` from 0 to 1, which the style sheet turns into a length.
 * @param {HTMLElement} node
 * @param {number} share
 */
export function sized(node, share) {
  node.style.setProperty("--share", String(Math.min(1, Math.max(0, share))));
  return node;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return el("label", "field", el("span", "", label), control);
}

/**
 * Sets a menu's choices. It keeps its value if that is still among them.
 * @param {HTMLSelectElement} select
 * @param {[value: string, label: string][]} choices
 * @param {string} [wanted]
 */
export function offer(select, choices, wanted = select.value) {
  select.replaceChildren(...choices.map(([value, label]) => el("option", { value }, label)));
  choose(select, wanted);
}

/**
 * Chooses a menu's value, if it has it.
 * @param {HTMLSelectElement} select
 * @param {string | undefined} wanted
 */
export function choose(select, wanted) {
  for (const option of select.options) if (option.value === wanted) option.selected = true;
}

/** @param {string} id */
export function byId(id) {
  const node = document.getElementById(id);
  if (!node) throw new Error(`The document has no #${id}`);
  return node;
}

/**
 * Like `replaceChildren`, but it keeps the nodes that it can. Live figures can then change
 * without taking the focus, a selection or half a click with them. `data-key` tells rows apart.
 * @param {Element} parent
 * @param {...Child} children
 */
export function patch(parent, ...children) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of parent.childNodes) {
    const alike = spare.get(identity(node));
    if (alike) alike.push(node);
    else spare.set(identity(node), [node]);
  }
  const nodes = present(children).map((fresh) => {
    const old = spare.get(identity(fresh))?.shift();
    if (old) update(old, fresh);
    return old ?? fresh;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Node} node */
function identity(node) {
  return `${node.nodeName} ${node instanceof Element ? node.getAttribute("data-key") : ""}`;
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function update(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    // The content security policy allows styles to be set through `style` alone.
    if (name !== "style" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (old instanceof HTMLElement && fresh instanceof HTMLElement) {
    if (old.style.cssText !== fresh.style.cssText) old.style.cssText = fresh.style.cssText;
    old.onclick = fresh.onclick;
  }
  patch(old, ...fresh.childNodes);
}
