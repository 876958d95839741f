// Draws blocks of text with their marks. Text enters only through text nodes and attributes, so markup stays text.

import { LABELS, STATES } from "./explanations.js";

export const $ = (id) => document.getElementById(id);

export function create(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Gives an element the colour of a label. The golden angle keeps neighbours apart. */
export function colour(element, label) {
  element.style.setProperty("--hue", (250 + Object.keys(LABELS).indexOf(label) * 137.5) % 360);
  return element;
}

export function describe({ state, label, score, source }) {
  const why = ["hidden", "kept"].includes(state) ? "" : `, score ${score.toFixed(2)}, found by ${source}`;
  return `${STATES[state]}${label && `: ${label}`}${why}`;
}

/** Fills a pane with one side of the blocks. Returns each block's element, and each mark with its element. */
export function draw(pane, blocks, side) {
  const content = new DocumentFragment();
  const drawn = { holders: new Map(), marks: [] };
  let group;
  for (const [index, block] of blocks.entries()) {
    if (block.unit !== blocks[index - 1]?.unit) {
      group = content.appendChild(create("div", { className: "title" in block ? "record" : "running" }));
      if (block.heading) group.dataset.heading = block.heading;
    }
    if (block.fault) {
      group.dataset.fault = block.fault;
      continue;
    }
    const holder = group ? group.appendChild(create("div", { className: "text" })) : content;
    if (block.title) holder.dataset.title = block.title;
    for (const segment of block[side]) {
      const text = segment.text.replace(/\r(?!\n)/g, "\n"); // as long as before, so no offset moves
      const element = segment.state ? mark(segment, text) : text;
      if (segment.state) drawn.marks.push({ ...segment, block, element });
      holder.append(element);
    }
    drawn.holders.set(block, group ? holder : pane);
  }
  pane.replaceChildren(content);
  return drawn;
}

function mark(segment, text) {
  const className = segment.state === "stays" ? "kept" : segment.state;
  const element = create("mark", { className, title: describe(segment) }, text);
  element.dataset.label = segment.label;
  return colour(element, segment.label);
}

/** Scrolls a pane, and never the page, until an element is in view. */
export function reveal(pane, element) {
  const [outer, inner] = [pane, element].map((each) => each.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 3;
}
