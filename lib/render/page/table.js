
// Tables that sort and search. Only the first rows are in the page, so that size costs nothing.

const ROWS_AT_FIRST = 100;
const ROWS_ON_REQUEST = 500;

// RowStyle in lib/document/table.h.
const ROW_PLAIN = 0;
const ROW_APART = 1 | 2; // a rule or a gap above it
const ROW_MINOR = 4;
const ROW_INDENTED = 8;

const isText = column => column.kind === "name" || column.kind === "text";
const withScale = (text, table) => table.unit ? `${text} · ${scaleWords(table.unit, data.unit)}` : text;

// The data has a row as one string. It stays so until it is shown, searched or sorted.
function unpackRow(packed) {
  const [style, ...cells] = packed.split("\t");
  return { style: Number(style), cells };
}

// ---- Links ----

// The place of a source line that the page has, if only one file fits "name:line".
function sourceNamed(text) {
  const match = text.match(/^(.+):(\d+)$/);
  if (!match || !data.sources)
    return null;
  const [, name, line] = match;
  const files = data.sources.files.filter(({ title }) => title === name || title.endsWith("/" + name));
  return files.length === 1 ? { file: files[0].title, line: Number(line) } : null;
}

// A table may add a note to a name, such as "(approximate)".
function routineNamed(text) {
  if (!data.graph)
    return null;
  return routinesByLabel.get(text) ?? routinesByLabel.get(text.replace(/ \([a-z ]+\)$/, ""));
}

function routineLink(routine, text = routine.label) {
  return button("link", text, () => {
    announce("choose", routine);
    document.querySelector("#callers-and-callees h3").scrollIntoView({ block: "nearest" });
  });
}

const sourceLink = (place, text) => button("link", text, () => announce("source", place));

// A link if the text names a routine or a line that the page has; else the text itself.
function linkOrText(text) {
  const routine = routineNamed(text);
  if (routine)
    return routineLink(routine, text);
  const place = sourceNamed(text);
  return place ? sourceLink(place, text) : text;
}

// ---- Elements ----

function makeCell(column, text) {
  const mayLink = isText(column) && column.key !== "source";
  const cell = element("td", { className: column.kind }, mayLink ? linkOrText(text) : text);
  cell.dataset.key = column.key;
  if (isText(column))
    cell.title = text;
  if (column.kind === "share")
    cell.style.setProperty("--share", Math.min(100, parseAmount(text)) + "%");
  if (column.key === "verdict" && ["regression", "improvement"].includes(text))
    cell.classList.add(text);
  return cell;
}

function makeRow(columns, texts, style = ROW_PLAIN) {
  const row = element("tr", {}, ...columns.map((column, index) => makeCell(column, texts[index])));
  row.classList.toggle("minor", Boolean(style & ROW_MINOR));
  row.classList.toggle("indented", Boolean(style & ROW_INDENTED));
  row.classList.toggle("apart", Boolean(style & ROW_APART));
  return row;
}

function makeTable(columns, rows) {
  const headings = columns.map(column => element("th", { className: column.kind, scope: "col" }, column.heading));
  const head = element("thead", {}, element("tr", {}, ...headings));
  return element("table", {}, head, element("tbody", {}, ...rows));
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
// be long; here it leads.
function arrangeColumns(table) {
  const columns = table.columns.map((column, index) => ({ ...column, index }));
  const last = columns.at(-1);
  if (last?.kind === "name" && ["label", "name"].includes(last.key))
    columns.unshift(columns.pop());
  return columns;
}

// Unknown values come last either way, and ties keep the report's order.
function sortRows(rows, column, rising) {
  function keyOf(row) {
    const text = unpackRow(row).cells[column.index];
    return isText(column) ? text.toLowerCase() : parseAmount(text);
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

function addTable(table, parent) {
  const columns = arrangeColumns(table);
  const textColumns = columns.filter(isText);
  let sorted = table.rows;
  let found = sorted;
  let query = "";
  let chosen = null;

  const section = addSection(table.title || "Table", table.remarks, parent);
  const tableElement = makeTable(columns, []);
  const headings = [...tableElement.tHead.rows[0].cells];
  const body = tableElement.tBodies[0];
  const more = button("more", "Show more", () => showMore(ROWS_ON_REQUEST));
  const box = scroller(table.title, tableElement, more);
  section.content.append(box);

  function markChosen() {
    for (const row of body.rows)
      row.classList.toggle("chosen", chosen !== null && routineNamed(row.cells[0].textContent) === chosen);
  }

  function makeRowOf(packed) {
    const { cells, style } = unpackRow(packed);
    const texts = columns.map(column => cells[column.index]);
    // A row is set apart from its own neighbours only.
    const inReportOrder = found === table.rows;
    return makeRow(columns, texts, inReportOrder ? style : style & ~ROW_APART);
  }

  function showMore(count) {
    const next = found.slice(body.rows.length, body.rows.length + count);
    body.append(...next.map(makeRowOf));
    more.hidden = body.rows.length === found.length;
    markChosen();
  }

  function draw() {
    const searching = query !== "" && textColumns.length > 0;
    found = searching ? sorted.filter(row => rowMatches(row, textColumns, query)) : sorted;
    const count = `${countWords(table.rows.length)} ${table.rows.length === 1 ? "row" : "rows"}`;
    section.status.textContent = withScale(searching ? `${countWords(found.length)} of ${count} match` : count, table);
    body.replaceChildren();
    box.scrollTop = 0;
    showMore(ROWS_AT_FIRST);
  }

  // Text rises at first, and numbers fall; a second click turns the order.
  function sortBy(column, heading) {
    const before = heading.getAttribute("aria-sort");
    const rising = before ? before === "descending" : isText(column);
    for (const other of headings)
      other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
    sorted = sortRows(table.rows, column, rising);
    draw();
  }

  // Sorting would part indented rows from those they belong to. A packed row starts with its style.
  const nested = table.rows.some(row => parseInt(row) & ROW_INDENTED);
  if (!nested) {
    columns.forEach((column, place) => {
      const heading = headings[place];
      heading.replaceChildren(button("", column.heading, () => sortBy(column, heading)));
    });
  }
  listen("search", text => {
    query = text;
    draw();
  });
  listen("choose", routine => {
    chosen = routine;
    markChosen();
  });
  draw();
}
