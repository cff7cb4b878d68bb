
// The annotated source, one file at a time.

function valueInRow(row, key) {
  const cell = row.querySelector(`[data-key="${key}"]`);
  return cell ? parseAmount(cell.textContent) : null;
}

function hottestRow(rows) {
  return rows.reduce((best, row) => valueInRow(row, "percent") > valueInRow(best, "percent") ? row : best, rows[0]);
}

function addSources({ files, remarks }) {
  const section = addSection("Source", remarks);
  const select = chooser("Source file", files.map(file => file.title), () => show());
  const box = scroller("Annotated source");
  const notes = element("div", { className: "remarks" });
  section.tools.append(select);
  section.content.append(box, notes);

  // Brings the line into view or, without one, the hottest.
  function show(line) {
    const table = files[select.selectedIndex];
    const rows = table.rows.map(unpackRow).map(({ cells, style }) => makeRow(table.columns, cells, style));
    box.replaceChildren(makeTable(table.columns, rows));
    notes.replaceChildren(...paragraphs(table.remarks));
    section.status.textContent = withScale("hot lines and their neighbours", table);

    const wanted = line ? rows.find(row => valueInRow(row, "line") >= line) : hottestRow(rows);
    if (wanted && valueInRow(wanted, "line") === line)
      wanted.classList.add("chosen");
    box.scrollTop = wanted ? wanted.offsetTop - box.clientHeight / 3 : 0;
  }

  listen("source", ({ file, line }) => {
    select.selectedIndex = files.findIndex(({ title }) => title === file);
    show(line);
    section.root.scrollIntoView({ block: "nearest" });
    box.focus();
  });
  show();
}
