"use strict";

// Numbers sort from the largest, text from A, and blanks come last either way.
function sortBy(heading) {
  const numeric = heading.classList.contains("n");
  const was = heading.getAttribute("aria-sort");
  const descending = was ? was === "ascending" : numeric;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const body = heading.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: (numeric ? cell.dataset.v : cell.textContent.trim()) || "" };
  });
  const collator = new Intl.Collator("en", { numeric: true });
  const compare = numeric ? (a, b) => a - b : collator.compare;
  keyed.sort((a, b) => !a.key - !b.key || (descending ? -1 : 1) * compare(a.key, b.key));
  body.append(...keyed.map(({ row }) => row));
}

document.addEventListener("click", ({ target }) => {
  const heading = target.closest("th");
  if (heading) sortBy(heading);
});

const tokens = new RegExp(
  String.raw`(//.*|/\*.*?\*/)|\b(__\w+__|auto|bool|break|char|const|continue|do|double|else|` +
    String.raw`float|for|if|int|long|return|short|static|struct|template|unsigned|void|while)\b`,
  "g",
);

// Only text nodes are made, so source code never becomes markup.
function highlight(node) {
  const parts = node.data.split(tokens).map((text = "", i) => {
    if (i % 3 === 0 || !text) return text;
    const mark = document.createElement("span");
    mark.className = i % 3 === 1 ? "comment" : "keyword";
    mark.textContent = text;
    return mark;
  });
  node.replaceWith(...parts);
}

for (const code of document.querySelectorAll(".source .prose, pre.code"))
  if (code.firstChild instanceof Text) highlight(code.firstChild);
