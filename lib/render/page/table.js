
// Tables that sort and search. Only the first rows are in the page, so that size costs nothing.

const ROWS_AT_FIRST = 100;
const LINES_AT_FIRST = 2000; // of source
const ROWS_ON_REQUEST = 500;

// RowStyle in lib/document/table.h.
const ROW_PLAIN = 0;
const ROW_APART = 1 | 2; // a rule or a gap above it
const ROW_MINOR = 4;
const ROW_INDENTED = 8;

const HEADING_HINTS = new Map([
  ["self", "In its own code"],
  ["total", "With all that it calls"],
  ["cumul", "The self of this row and those above it, in the report's order"],
  ["skew", "How far the maximum is above the average"],
  ["adjusted", "The change without the machine's part"],
]);

const isText = column => column.kind === "name" || column.kind === "text";
const isCode = column => ["source", "statement", "disassembly"].includes(column.key);
const isSummary = table => table.key === "summary" || table.key === "advice";
const withScale = (text, table) => [text, table.unit && scaleWords(table.unit, data.unit)].filter(Boolean).join(" · ");

// The data has a row as one string. It stays so until it is shown, searched or sorted.
function unpackRow(packed) {
  const [head, ...cells] = packed.split("\t");
  const [style, ...exact] = head.split(" ");
  const values = cells.map((text, index) => exact[index] ? Number(exact[index]) : parseNumber(text));
  return { style: Number(style), cells, values };
}

// ---- Links ----

// The place of a source line that the page has, if only one file fits "name:line".
function sourceNamed(text) {
  const match = text.match(/^(.+):(\d+)$/);
  if (!match || !data.sources)
    return null;
  const [, name, line] = match;
  const files = data.sources.files.filter(({ title }) => title === name || title.endsWith("/" + name));
  return files.length === 1 ? listedPlace(files[0].title, Number(line), Number(line)) : null;
}

// A table may add a note to a name, such as "(approximate)".
function routineNamed(text) {
  if (!data.graph)
    return null;
  return routinesByLabel.get(text) ?? routinesByLabel.get(text.replace(/ \([a-z ]+\)$/, ""));
}

function routineLink(routine, text = routine.label) {
  return button("link", breakable(text), () => {
    changeAddress({ routine: routine.label });
    document.querySelector("#callers-and-callees h3").scrollIntoView({ block: "nearest" });
  });
}

// A link if the text names a routine or a line that the page has; else the text itself.
function linkOrText(text) {
  const routine = routineNamed(text);
  if (routine)
    return routineLink(routine, text);
  const place = sourceNamed(text);
  return place ? sourceLink(place, text) : breakable(text);
}

// ---- Elements ----

// `chart` is what the row is about, if anything.
function makeCell(column, text, chart) {
  const cell = element("td", { className: column.kind });
  if (chart && column.key === "name")
    cell.append(chartLink(chart, text));
  else
    cell.append(isText(column) && !isCode(column) ? linkOrText(text) : text);
  cell.dataset.key = column.key;
  cell.classList.toggle("code", isCode(column));
  if (isText(column))
    cell.style.setProperty("--length", text.length + "ch");
  if (isCode(column))
    cell.title = text;
  if (column.kind === "share")
    cell.style.setProperty("--share", Math.min(100, parseNumber(text)) + "%");
  if (column.key === "verdict" && ["regression", "improvement"].includes(text))
    cell.classList.add(text);
  return cell;
}

function makeRow(columns, texts, style = ROW_PLAIN) {
  const chart = columns.some(({ key }) => key === "kind") ? chartOfStep(columns, texts) : null;
  const row = element("tr", {}, ...columns.map((column, index) => makeCell(column, texts[index], chart)));
  row.classList.toggle("minor", Boolean(style & ROW_MINOR));
  row.classList.toggle("indented", Boolean(style & ROW_INDENTED));
  row.classList.toggle("apart", Boolean(style & ROW_APART));
  return row;
}

function makeTable(columns, rows) {
  const headings = columns.map(column => element("th", { className: column.kind, scope: "col" }, column.heading));
  headings.forEach((heading, index) => {
    heading.dataset.heading = columns[index].heading;
    heading.title = HEADING_HINTS.get(columns[index].heading) ?? "";
  });
  const head = element("thead", {}, element("tr", {}, ...headings));
  return element("table", {}, head, element("tbody", {}, ...rows));
}

// Paper cannot scroll. Texts wrap there, and a table whose figures would still not fit is printed smaller.
function fitTablesToPaper() {
  const PAPER_WIDTH = 700; // pixels, as the next three
  const TEXT_WIDTH = 170;
  const DIGIT_WIDTH = 8.5;
  const PADDING = 8;
  for (const table of document.querySelectorAll("table")) {
    const rows = [...table.rows];
    const longestWord = heading => Math.max(...heading.textContent.split(" ").map(word => word.length));
    const longest = heading => rows.slice(1).reduce((most, row) => Math.max(most, row.cells[heading.cellIndex].textContent.length), longestWord(heading));
    const widthOf = heading => PADDING + Math.min(TEXT_WIDTH, longest(heading) * DIGIT_WIDTH);
    const width = [...rows[0].cells].reduce((sum, heading) => sum + widthOf(heading), 0);
    table.style.setProperty("--print-zoom", Math.min(0.8, PAPER_WIDTH / width));
  }
}

// One stop for the Tab key, however many links it holds: the arrows move among those.
function scroller(label, ...children) {
  const box = element("div", { className: "scroller", tabIndex: 0 }, ...children);
  box.setAttribute("role", "group");
  box.setAttribute("aria-label", label);
  const findLinks = () => [...box.querySelectorAll("tbody .link")];

  function takeLinksOutOfTabOrder() {
    for (const link of findLinks())
      link.tabIndex = -1;
  }

  new MutationObserver(takeLinksOutOfTabOrder).observe(box, { childList: true, subtree: true });
  takeLinksOutOfTabOrder();
  box.onkeydown = event => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step)
      return;
    const links = findLinks();
    const next = links[links.indexOf(document.activeElement) + step];
    if (next) {
      event.preventDefault();
      next.focus();
    }
  };
  return box;
}

// ---- A table's section ----

// The columns as they are shown, each with the index of its cell. A terminal has the name last because it may
// be long, and spares words in headings; here the name leads.
function arrangeColumns(table) {
  const headingOf = ({ key, heading }) => heading === "at" && key.endsWith("_peer") ? "at peer" : heading;
  const columns = table.columns.map((column, index) => ({ ...column, heading: headingOf(column), index }));
  const last = columns.at(-1);
  if (last?.kind === "name" && ["label", "name"].includes(last.key))
    columns.unshift(columns.pop());
  return columns;
}

// Unknown values come last either way, and ties keep the report's order.
function sortRows(rows, column, rising) {
  function keyOf(row) {
    const { cells, values } = unpackRow(row);
    return isText(column) ? cells[column.index].toLowerCase() : values[column.index];
  }

  function compare(a, b) {
    if (a.key === b.key)
      return 0;
    if (a.key === null || b.key === null)
      return a.key === null ? 1 : -1;
    const aIsLess = a.key < b.key;
    return aIsLess === rising ? -1 : 1;
  }

  const keyed = rows.map(row => ({ row, key: keyOf(row) }));
  return keyed.sort(compare).map(({ row }) => row);
}

// `query` is in lower case.
function rowMatches(row, textColumns, query) {
  const lower = row.toLowerCase();
  // Most rows fail here, without being unpacked.
  if (!lower.includes(query))
    return false;
  const { cells } = unpackRow(lower);
  return textColumns.some(column => cells[column.index].includes(query));
}

// Indented rows belong to a row that is not: the one above or, where rules or gaps part groups, that of their group.
function groupRows(rows) {
  const isParted = rows.some(row => parseInt(row) & ROW_APART);
  const groups = [];
  for (const row of rows) {
    const startsGroup = isParted ? parseInt(row) & ROW_APART : !(parseInt(row) & ROW_INDENTED);
    if (startsGroup || groups.length === 0)
      groups.push([]);
    groups.at(-1).push(row);
  }
  return groups;
}

// Whole groups: those whose own row matches or, failing that, any of whose rows does.
function searchGroups(rows, matches) {
  const groups = groupRows(rows);
  const own = groups.filter(group => group.some(row => !(parseInt(row) & ROW_INDENTED) && matches(row)));
  return (own.length > 0 ? own : groups.filter(group => group.some(matches))).flat();
}

// A terminal needs no title for some tables.
function titleOf({ title, key, columns }) {
  const name = key || columns[0].heading + "s";
  return title || name[0].toUpperCase() + name.slice(1);
}

function addTable(table, parent) {
  const columns = arrangeColumns(table);
  const textColumns = columns.filter(isText);
  const isListing = table.key === "annotation";
  // Sorting would part indented rows from those they belong to. A packed row starts with its style.
  const nested = table.rows.some(row => parseInt(row) & ROW_INDENTED);
  let sorted = table.rows;
  let found = sorted;

  const section = addSection(titleOf(table), table.remarks, parent);
  section.root.classList.toggle("listing", isListing);
  const sortKey = "sort-" + section.root.id;
  const tableElement = makeTable(columns, []);
  const headings = [...tableElement.tHead.rows[0].cells];
  const body = tableElement.tBodies[0];
  const shown = element("span");
  const cut = element("p", { className: "hint cut" }, button("more", "Show more", () => showMore(ROWS_ON_REQUEST)), shown);
  const box = scroller(titleOf(table), tableElement, cut);
  section.content.append(box);

  function markChosen() {
    const chosen = data.graph && chosenRoutine();
    for (const row of body.rows)
      row.classList.toggle("chosen", Boolean(chosen) && routineNamed(row.cells[0].textContent) === chosen);
  }

  function makeRowOf(packed) {
    const { cells, style } = unpackRow(packed);
    // A running sum and a rule hold among a row's own neighbours only.
    const hasItsNeighbours = nested || found === table.rows;
    const texts = columns.map(column => column.key === "cumulative" && !hasItsNeighbours ? "" : cells[column.index]);
    return makeRow(columns, texts, hasItsNeighbours ? style : style & ~ROW_APART);
  }

  function showMore(count) {
    const next = found.slice(body.rows.length, body.rows.length + count);
    body.append(...next.map(makeRowOf));
    cut.hidden = body.rows.length === found.length;
    shown.textContent = `These are the first ${countWords(body.rows.length)} of ${countWords(found.length)} rows.`;
    markChosen();
  }

  function search(query) {
    const matches = row => rowMatches(row, textColumns, query);
    let status = `${countWords(table.rows.length)} ${table.rows.length === 1 ? "row" : "rows"}`;
    found = sorted;
    if (query !== "" && textColumns.length > 0 && !isSummary(table)) {
      found = nested ? searchGroups(sorted, matches) : sorted.filter(matches);
      status = `${countWords(found.length)} of ${status} for “${query}”`;
    }
    section.status.textContent = table.rows.length === 0 ? "" : withScale(isSummary(table) ? "" : status, table);
    body.replaceChildren();
    box.scrollTop = 0;
    showMore(isListing ? LINES_AT_FIRST : ROWS_AT_FIRST);
  }

  // `order` is a column's place from 1, negative if it falls.
  function sort(order) {
    const place = Math.abs(order) - 1;
    for (const heading of headings)
      heading.removeAttribute("aria-sort");
    sorted = table.rows;
    if (nested || !columns[place])
      return;
    headings[place].setAttribute("aria-sort", order > 0 ? "ascending" : "descending");
    sorted = sortRows(table.rows, columns[place], order > 0);
  }

  // Text rises at first, and numbers fall; a second click turns the order.
  function chooseOrder(place) {
    const first = isText(columns[place]) ? place + 1 : -(place + 1);
    changeAddress({ [sortKey]: Number(readAddress().get(sortKey)) === first ? -first : first });
  }

  headings.forEach((heading, place) => {
    if (!nested && columns[place].heading && columns[place].key !== "cumulative")
      heading.replaceChildren(button("", columns[place].heading, () => chooseOrder(place)));
  });
  let lastOrder = null;
  follow([sortKey, "search"], (order, text) => {
    if (order !== lastOrder)
      sort(Number(order));
    lastOrder = order;
    search(searchedText(text));
  });
  follow(["routine"], markChosen);
}
