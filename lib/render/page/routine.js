
// The chosen routine, with its callers and callees.

const MOST_NEIGHBOURS = 200;
const ROUNDING_ALLOWANCE = 1.001;

// A call into a cycle carries the whole cycle's time, which is no share of one member's.
function shareOfRoutine(time, routine) {
  if (time === null || !routine.total || time > routine.total * ROUNDING_ALLOWANCE)
    return "";
  return roundedWords(100 * time / routine.total, 1, 1);
}

// `known` counts the calls that were pruned from the page too.
function neighbourTable(heading, calls, known, routine) {
  if (calls.length === 0)
    return [hint(known ? `Its ${heading} (${known}) were pruned.` : `No ${heading} are known.`)];
  const columns = [{ heading, kind: "name" }, { heading: timeNoun(), kind: "number" }, { heading: "%", kind: "share" }];
  if (calls.some(call => call.count))
    columns.push({ heading: "calls", kind: "number" });
  const rows = calls.slice(0, MOST_NEIGHBOURS).map(({ other, time, count }) =>
    makeRow(columns, [other.label, timeWords(time), shareOfRoutine(time, routine), count]));
  const parts = [makeTable(columns, rows)];
  if (known > rows.length)
    parts.push(hint(`and ${known - rows.length} more, with less ${timeNoun()}`));
  return parts;
}

function routineFigures(routine, whole) {
  const list = element("dl", { className: "figures" });
  const add = (name, words) => list.append(element("div", {}, element("dt", {}, name), element("dd", {}, words)));
  for (const name of ["self", "total"]) {
    if (routine[name] !== null)
      add(name, `${timeWords(routine[name])} (${percentWords(routine[name], whole)})`);
  }
  if (routine.calls)
    add("calls", routine.calls);
  return list;
}

function routinePlace({ file, line }) {
  const name = file.split("/").at(-1);
  const text = line ? `${name}:${line}` : name;
  const listed = data.sources?.files.some(({ title }) => title === file);
  const made = hint(listed ? sourceLink({ file, line }, text) : text);
  made.title = file;
  return made;
}

function addCallers(graph, parent) {
  const section = addSection("Callers and callees", graph.remarks, parent);
  if (differential)
    section.status.append("in the newest run");
  for (const [caller, callee, time, count] of graph.calls) {
    routines[caller].callees.push({ other: routines[callee], time, count });
    routines[callee].callers.push({ other: routines[caller], time, count });
  }

  function show(routine) {
    const hadFocus = section.content.contains(document.activeElement);
    const heading = element("h3", { tabIndex: -1 }, routine.label);
    section.content.replaceChildren(
      heading,
      routinePlace(routine),
      routineFigures(routine, graph.whole),
      ...neighbourTable("callers", routine.callers, routine.callerCount, routine),
      ...neighbourTable("callees", routine.callees, routine.calleeCount, routine));
    if (hadFocus)
      heading.focus();
  }

  listen("choose", show);
  const heaviest = routines.reduce((best, routine) => routine.self > best.self ? routine : best);
  announce("choose", heaviest);
}
