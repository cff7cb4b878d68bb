
// Tables that sort and search. Only the first rows are in the page, so that size costs nothing.

const ROWS_AT_ONCE = 100;
const ROW_APART = 1 | 2, ROW_MINOR = 4, ROW_INDENTED = 8; // RowStyle in lib/document/table.h

const isText = column => column.kind === "name" || column.kind === "text";

// What a cell is sorted by; a duration carries its own unit.
function cellValue(text) {
  const value = parseFloat(text) * 1000 ** Math.max(0, TIME_UNITS.indexOf(text.split(" ")[1]));
  return Number.isNaN(value) ? null : value;
}

// The place of a source line that the page has, if only one file fits "name:line".
function sourceNamed(text) {
  const [, name, line] = text.match(/^(.+):(\d+)$/) ?? [];
  const files = (data.sources?.files ?? []).filter(({ title }) => title === name || title.endsWith("/" + name));
  return name && files.length === 1 ? { file: files[0].title, line: Number(line) } : null;
}

// A table may add a note to a name, such as "(approximate)".
const routineNamed = text =>
  data.graph && (routinesByLabel.get(text) ?? routinesByLabel.get(text.replace(/ \([a-z ]+\)$/, "")));

function routineLink(routine, text = routine.label) {
  return button("link", text, () => {
    tell("choose", routine);
    document.querySelector("#callers-and-callees h3").scrollIntoView({ block: "nearest" });
  });
}

function makeCell(column, text) {
  const cell = element("td", { className: column.kind });
  cell.dataset.key = column.key;
  const linked = isText(column) && column.key !== "source";
  const routine = linked && routineNamed(text), place = linked && sourceNamed(text);
  cell.append(routine ? routineLink(routine, text) : place ? button("link", text, () => tell("source", place)) : text);
  if (isText(column))
    cell.title = text;
  if (column.kind === "share")
    cell.style.setProperty("--share", Math.min(100, cellValue(text)) + "%");
  if (column.key === "verdict" && ["regression", "improvement"].includes(text))
    cell.classList.add(text);
  return cell;
}

// `order` lists the columns to show. A row's style only makes sense among its own neighbours.
function makeRow(table, order, packed, inPlace) {
  const [style, ...cells] = packed.split("\t");
  const row = element("tr", {}, ...order.map(index => makeCell(table.columns[index], cells[index])));
  row.classList.toggle("minor", Boolean(style & ROW_MINOR));
  row.classList.toggle("indented", Boolean(style & ROW_INDENTED));
  row.classList.toggle("apart", Boolean(style & ROW_APART) && inPlace);
  return row;
}

function makeHead(columns, content = column => column.heading) {
  const cells = columns.map((column, index) => element("th", { className: column.kind, scope: "col" }, content(column, index)));
  return element("thead", {}, element("tr", {}, ...cells));
}

// Unknown values come last either way, and ties keep the report's order.
function sortRows(rows, index, column, direction) {
  const keyed = rows.map(row => {
    const text = row.split("\t")[index + 1];
    return { row, key: isText(column) ? text.toLowerCase() : cellValue(text) };
  });
  keyed.sort((a, b) => (a.key === null) - (b.key === null) || direction * ((a.key > b.key) - (a.key < b.key)));
  return keyed.map(({ row }) => row);
}

// A terminal has the name last because it may be long; here it leads.
function columnOrder(table) {
  const order = table.columns.map((_, index) => index), last = table.columns.at(-1);
  return last?.kind === "name" && ["label", "name"].includes(last.key) ? [order.pop(), ...order] : order;
}

function addTable(table, parent) {
  const section = addSection(table.title || "Table", table.remarks, parent);
  const order = columnOrder(table), texts = order.filter(index => isText(table.columns[index]));
  const nested = table.rows.some(row => parseInt(row) & ROW_INDENTED);
  const body = element("tbody"), more = button("more", "Show more", () => extend(5 * ROWS_AT_ONCE));
  let sorted = table.rows, shown = sorted, query = "", chosen = null;

  function mark() {
    for (const row of body.rows)
      row.classList.toggle("chosen", Boolean(chosen) && routineNamed(row.cells[0].textContent) === chosen);
  }

  function extend(count) {
    const next = shown.slice(body.rows.length, body.rows.length + count);
    body.append(...next.map(row => makeRow(table, order, row, shown === table.rows)));
    more.hidden = body.rows.length === shown.length;
    mark();
  }

  function matches(row) {
    const lower = row.toLowerCase();
    return lower.includes(query) && texts.some(index => lower.split("\t")[index + 1].includes(query));
  }

  function draw() {
    shown = query && texts.length ? sorted.filter(matches) : sorted;
    const count = `${countWords(table.rows.length)} row${table.rows.length === 1 ? "" : "s"}`;
    section.status.textContent = (shown === sorted ? count : `${countWords(shown.length)} of ${count} match`) +
                                 (table.unit ? ` · ${data.unit ? "" : "times in "}${table.unit}` : "");
    body.replaceChildren();
    body.closest(".scroller").scrollTop = 0;
    extend(ROWS_AT_ONCE);
  }

  function sortBy(place) {
    const column = table.columns[order[place]], cells = [...head.rows[0].cells];
    const before = cells[place].getAttribute("aria-sort");
    const rising = before ? before === "descending" : isText(column);
    cells.forEach(cell => cell.removeAttribute("aria-sort"));
    cells[place].setAttribute("aria-sort", rising ? "ascending" : "descending");
    sorted = sortRows(table.rows, order[place], column, rising ? 1 : -1);
    draw();
  }

  const head = makeHead(order.map(index => table.columns[index]),
                        (column, place) => nested ? column.heading : button("", column.heading, () => sortBy(place)));
  section.content.append(scroller(table.title, element("table", {}, head, body), more));
  listen("search", text => { query = text; draw(); });
  listen("choose", routine => { chosen = routine; mark(); });
  draw();
}

// One stop for the Tab key, however many links it holds: the arrows move among those.
function scroller(label, ...children) {
  const box = element("div", { className: "scroller", tabIndex: 0 }, ...children);
  box.setAttribute("role", "group");
  box.setAttribute("aria-label", label);
  const links = () => [...box.querySelectorAll("tbody .link")];
  const untab = () => links().forEach(link => link.tabIndex = -1);
  new MutationObserver(untab).observe(box, { childList: true, subtree: true });
  untab();
  box.onkeydown = event => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key], all = links();
    const next = step && all[all.indexOf(document.activeElement) + step];
    if (next) {
      event.preventDefault();
      next.focus();
    }
  };
  return box;
}
