// Between the browser's selection, which counts UTF-16 units, and the server's offsets, which count code points.

const words = new Intl.Segmenter(undefined, { granularity: "word" });
const length = (text) => Array.from(text).length;

/** Returns the selected span of one block, or else the mark or the word at the caret. */
export function selected({ holders, marks }) {
  const range = getSelection().getRangeAt(0);
  const touched = Array.from(holders).filter(([, holder]) => range.intersectsNode(holder));
  const spans = touched.map(([block, holder]) => ({ block, text: holder.textContent, ...within(holder, range) }));
  const filled = range.collapsed ? spans.slice(0, 1) : spans.filter((s) => s.text.slice(s.from, s.to).trim());
  if (filled.length !== 1) return null;
  let [{ block, text, from, to }] = filled;
  const offset = (index) => block.offset + length(text.slice(0, index));
  const own = marks.filter((mark) => mark.block === block);
  if (range.collapsed) {
    const at = offset(from);
    const word = [from, from - 1].map((index) => words.segment(text).containing(index)).find((w) => w?.isWordLike);
    const mark = own.findLast(({ start, end }) => start <= at && at <= end);
    if (mark || !word) return mark ?? null;
    [from, to] = [word.index, word.index + word.segment.length];
  }
  const value = text.slice(from, to);
  const start = offset(to - value.trimStart().length);
  const end = start + length(value.trim());
  return own.find((mark) => mark.start === start && mark.end === end) ?? { block, start, end, text: value.trim() };
}

function within(holder, range) {
  const index = (node, offset, outside) => {
    if (!holder.contains(node)) return outside;
    const before = new Range();
    before.setStart(holder, 0);
    before.setEnd(node, offset);
    return before.toString().length;
  };
  return {
    from: index(range.startContainer, range.startOffset, 0),
    to: index(range.endContainer, range.endOffset, holder.textContent.length),
  };
}

/** Returns the range that a span has on the page. */
export function rangeOf({ holders }, { block, start, end }) {
  const range = new Range();
  const nodes = document.createTreeWalker(holders.get(block), NodeFilter.SHOW_TEXT);
  for (let position = block.offset; nodes.nextNode() && position < end; ) {
    const characters = Array.from(nodes.currentNode.data);
    const index = (offset) => characters.slice(0, offset - position).join("").length;
    if (position <= start) range.setStart(nodes.currentNode, index(start));
    range.setEnd(nodes.currentNode, index(end));
    position += characters.length;
  }
  return range;
}
