
// The annotated source, one file at a time.

// The numbers of a file's lines that the page has.
function listedLines(table) {
  const column = table.columns.findIndex(({ key }) => key === "line");
  table.lines ??= table.rows.map(row => Number(unpackRow(row).cells[column]));
  return table.lines;
}

// The place of the hottest line that the page has in that stretch of a file, or null.
function listedPlace(file, first, last) {
  const table = data.sources?.files.find(({ title }) => title === file);
  if (!table)
    return null;
  const column = table.columns.findIndex(({ key }) => key === "percent");
  let best = null;
  listedLines(table).forEach((line, index) => {
    if (line < first || line > last)
      return;
    const share = unpackRow(table.rows[index]).values[column] ?? 0;
    if (!best || share > best.share)
      best = { file, line, share };
  });
  return best;
}

function sourceLink({ file, line }, text) {
  return button("link", text, () => {
    changeAddress({ file, line });
    document.getElementById("source").scrollIntoView({ block: "nearest" });
    document.querySelector("#source .scroller").focus();
  });
}

function addSources({ files, remarks }) {
  const section = addSection("Source", remarks);
  section.root.classList.add("listing");
  const titles = files.map(file => file.title);
  const select = chooser("Source file", titles, () => changeAddress({ file: titles[select.selectedIndex], line: null }));
  const box = scroller("Annotated source");
  const notes = element("div", { className: "remarks" });
  section.tools.append(select);
  section.content.append(box, notes);

  // Brings the line into view or, without one, the hottest.
  follow(["file", "line"], (file, line) => {
    select.selectedIndex = Math.max(0, titles.indexOf(file));
    const table = files[select.selectedIndex];
    const rows = table.rows.map(unpackRow).map(({ cells, style }) => makeRow(table.columns, cells, style));
    box.replaceChildren(makeTable(table.columns, rows));
    notes.replaceChildren(...paragraphs(table.remarks));
    section.status.textContent = withScale("hot lines and their neighbours", table);

    const rowOf = number => rows[listedLines(table).indexOf(number)];
    const chosen = file === table.title ? rowOf(Number(line)) : null;
    chosen?.classList.add("chosen");
    const wanted = chosen ?? rowOf(listedPlace(table.title, 1, Infinity)?.line);
    box.scrollTop = wanted ? wanted.offsetTop - box.clientHeight / 3 : 0;
  });
}
