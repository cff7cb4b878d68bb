
// The chosen routine with its callers and callees, and the annotated source.

const MOST_NEIGHBOURS = 200;

// `known` counts those that were pruned from the page too.
function neighbourTable(heading, calls, known, routine) {
  if (!calls.length)
    return [element("p", { className: "hint" }, known ? `Its ${heading} (${known}) were pruned.` : `No ${heading} are known.`)];
  const counted = calls.some(call => call.count);
  const table = { columns: [{ heading, kind: "name" }, { heading: "time", kind: "number" }, { heading: "%", kind: "share" },
                            ...(counted ? [{ heading: "calls", kind: "number" }] : [])] };
  const rows = calls.slice(0, MOST_NEIGHBOURS).map(({ other, time, count }) => {
    // A call into a cycle carries the whole cycle's time, which is no share of one member's.
    const share = time !== null && routine.total && time <= routine.total * 1.001 ? (100 * time / routine.total).toFixed(1) : "";
    return makeRow(table, [...table.columns.keys()], [0, other.label, timeWords(time), share, count].join("\t"));
  });
  const rest = known - rows.length;
  return [element("table", {}, makeHead(table.columns), element("tbody", {}, ...rows)),
          ...(rest ? [element("p", { className: "hint" }, `and ${rest} more, with less time`)] : [])];
}

function routineFigures(routine, whole) {
  const shared = time => time === null ? "" : `${timeWords(time)} (${percentWords(time, whole)})`;
  const figures = [["self", shared(routine.self)], ["total", shared(routine.total)], ["calls", routine.calls]];
  return element("dl", { className: "figures" }, ...figures.filter(([, value]) => value).map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value))));
}

function routinePlace({ file, line }) {
  const text = file.split("/").at(-1) + (line ? ":" + line : "");
  const listed = data.sources?.files.some(({ title }) => title === file);
  return element("p", { className: "hint", title: file }, listed ? button("link", text, () => tell("source", { file, line })) : text);
}

function addCallers(graph, parent) {
  const section = addSection("Callers and callees", graph.remarks, parent);
  if (differential)
    section.status.append("in the newest run");
  for (const [caller, callee, time, count] of graph.calls) {
    routines[caller].callees.push({ other: routines[callee], time, count });
    routines[callee].callers.push({ other: routines[caller], time, count });
  }
  listen("choose", routine => {
    const hadFocus = section.content.contains(document.activeElement);
    const heading = element("h3", { tabIndex: -1 }, routine.label);
    section.content.replaceChildren(heading, routinePlace(routine), routineFigures(routine, graph.whole),
                                    ...neighbourTable("callers", routine.callers, routine.callerCount, routine),
                                    ...neighbourTable("callees", routine.callees, routine.calleeCount, routine));
    if (hadFocus)
      heading.focus();
  });
  tell("choose", routines.reduce((heaviest, routine) => routine.self > heaviest.self ? routine : heaviest));
}

function addSources({ files, remarks }) {
  const section = addSection("Source", remarks);
  const select = chooser("Source file", files.map(file => file.title), () => show());
  const box = scroller("Annotated source"), notes = element("div", { className: "remarks" });
  section.tools.append(select);
  section.content.append(box, notes);

  // Without a line, the hottest is brought into view.
  function show(line) {
    const table = files[select.selectedIndex], order = [...table.columns.keys()];
    const rows = table.rows.map(row => makeRow(table, order, row, true));
    const value = (row, key) => cellValue(row.querySelector(`[data-key="${key}"]`)?.textContent ?? "");
    box.replaceChildren(element("table", {}, makeHead(table.columns), element("tbody", {}, ...rows)));
    notes.replaceChildren(...paragraphs(table.remarks));
    section.status.textContent = "hot lines and their neighbours" + (table.unit ? ` · times in ${table.unit}` : "");
    const wanted = line ? rows.find(row => value(row, "line") >= line)
                        : rows.reduce((best, row) => value(row, "percent") > value(best, "percent") ? row : best, rows[0]);
    wanted?.classList.toggle("chosen", value(wanted, "line") === line);
    box.scrollTop = (wanted?.offsetTop ?? 0) - box.clientHeight / 3;
  }

  listen("source", ({ file, line }) => {
    select.selectedIndex = files.findIndex(({ title }) => title === file);
    show(line);
    section.root.scrollIntoView({ block: "nearest" });
    box.focus();
  });
  show();
}
