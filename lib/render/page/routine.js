
// The chosen routine, with its callers and callees.

const MOST_NEIGHBOURS = 200;
const LETTERS_BESIDE_FIGURES = 26; // of a name; a column of calls takes half of them
const ROUNDING_ALLOWANCE = 1.001;

// The first routine that a diff's table names.
function mostChangedRoutine() {
  const [row] = data.tables[0]?.rows ?? [];
  return row ? unpackRow(row).cells.map(routineNamed).find(Boolean) : null;
}

function chosenRoutine() {
  const heavier = (best, routine) => routine.self > best.self ? routine : best;
  const usual = () => (data.graph.isOfNewest && mostChangedRoutine()) || routines.reduce(heavier);
  return routinesByLabel.get(readAddress().get("routine")) ?? usual();
}

// A call into a cycle carries the whole cycle's time, which may be more than one member's.
function shareOfRoutine(time, routine) {
  if (time === null || !routine.total || time > routine.total * ROUNDING_ALLOWANCE)
    return "";
  return roundedWords(100 * time / routine.total, 1, 1);
}

// Why the calls' times are more than the routine's total, or null if they are not.
function excessRemark(calls, routine, areCallers) {
  const sum = calls.reduce((time, call) => time + call.time, 0);
  if (routine.total === null || sum <= routine.total * ROUNDING_ALLOWANCE + calls.length)
    return null;
  if (areCallers && calls.some(({ time }) => time === null))
    return `These add up to more than its total: it is in a cycle, and a call into that carries the whole cycle's ${timeNoun()}.`;
  return "These add up to more than its total: calls that recur, or run on several threads, overlap.";
}

// `known` counts the calls that were pruned from the page too.
function neighbourTable(heading, calls, known, routine) {
  if (calls.length === 0)
    return [hint(known ? `Its ${heading} (${known}) were pruned.` : `No ${heading} are known.`)];
  const columns = [{ heading, kind: "name" }, { heading: timeNoun(), kind: "number" }, { heading: "%", kind: "share" }];
  const hasCounts = calls.some(call => call.count);
  if (hasCounts)
    columns.push({ heading: "calls", kind: "number" });
  const listed = calls.slice(0, MOST_NEIGHBOURS);
  const table = makeTable(columns, listed.map(({ other, time, count }) =>
    makeRow(columns, [other.label, timeWords(time), shareOfRoutine(time, routine), count])));
  table.classList.toggle("stacked", listed.some(({ other }) => other.label.length > LETTERS_BESIDE_FIGURES / (hasCounts ? 2 : 1)));
  const excess = excessRemark(calls, routine, heading === "callers");
  if (excess)
    table.prepend(element("caption", { className: "hint" }, excess));
  return known > listed.length ? [table, hint(`and ${known - listed.length} more, with less ${timeNoun()}`)] : [table];
}

// Under --inlines, the table's self time is without inlined code.
function routineFigures(routine, graph) {
  const list = element("dl", { className: "figures" });
  const add = (name, words) => list.append(element("div", {}, element("dt", {}, name), element("dd", {}, words)));
  const inlined = routine.inlined || null;
  const times = graph.inlinesApart
    ? { self: inlined ? routine.self - inlined : routine.self, "inlined code": inlined, total: routine.total }
    : { self: routine.self, "of it inlined": inlined, total: routine.total };
  for (const [name, time] of Object.entries(times)) {
    if (time !== null)
      add(name, routine.isOfBase ? timeWords(time) : `${timeWords(time)} (${percentWords(time, graph.whole)})`);
  }
  if (routine.calls)
    add("calls", routine.calls);
  return list;
}

// Where the run does not say, the next routine in its file starts after it.
function lastLineOf({ file, line, endLine }) {
  const later = routines.filter(other => other.file === file && other.line > line);
  return endLine || later.reduce((last, other) => Math.min(last, other.line - 1), Infinity);
}

function routinePlace(routine) {
  const { file, line } = routine;
  const name = file.split("/").at(-1);
  const text = line ? `${name}:${line}` : name;
  const place = line ? listedPlace(file, line, lastLineOf(routine)) : null;
  const isMissed = !place && file && data.sources;
  const made = hint(place ? sourceLink(place, text) : text);
  if (isMissed)
    made.append(line ? " · its code is not in the page; `profkit annotate` shows it" : " · its lines are not known");
  made.title = file;
  return made;
}

function knownByCalls(routine, graph) {
  const callsAt = (end, otherEnd) => graph.calls
    .filter(call => routines[call[end]] === routine)
    .map(call => ({ other: routines[call[otherEnd]], time: call[2], count: call[3] }));
  return { ...routine, callers: callsAt(1, 0), callees: callsAt(0, 1) };
}

// A loop, or a routine that only the base of a diff has, is in no call. The flame graph knows its neighbours.
function knownByFrames(routine, frames) {
  const own = frames.filter(frame => frame.routine === routine);
  const side = own.some(frame => frame.total[NEW] > 0) ? NEW : BASE;
  const sum = (some, figure) => some.reduce((time, frame) => time + frame[figure][side], 0);
  const isOutermost = frame => !ancestorsOf(frame).some(above => above.routine === routine);

  function neighbours(some, routineOf) {
    const times = new Map();
    for (const frame of some.filter(frame => routineOf(frame) && frame.total[side] > 0))
      times.set(routineOf(frame), (times.get(routineOf(frame)) ?? 0) + frame.total[side]);
    return [...times].map(([other, time]) => ({ other, time })).sort((a, b) => b.time - a.time);
  }

  const callers = neighbours(own, frame => frame.parent.routine);
  const callees = neighbours(own.flatMap(frame => frame.children), frame => frame.routine);
  return {
    ...routine, callers, callees, callerCount: callers.length, calleeCount: callees.length, isOfBase: side === BASE,
    self: sum(own, "self"), total: sum(own.filter(isOutermost), "total"),
  };
}

function addCallers(graph, frames, parent) {
  const section = addSection("Callers and callees", graph.remarks, parent);

  function show() {
    const chosen = chosenRoutine();
    const isOnlyDrawn = chosen.self === null && chosen.total === null && frames.some(frame => frame.routine === chosen);
    const routine = isOnlyDrawn && !data.flame.unit ? knownByFrames(chosen, frames) : knownByCalls(chosen, graph);
    const hadFocus = section.content.contains(document.activeElement);
    const heading = element("h3", { tabIndex: -1 }, breakable(routine.label));
    if (graph.isOfNewest)
      section.status.textContent = routine.isOfBase ? "in the base; it is gone" : "in the newest run";
    section.content.replaceChildren(
      heading,
      routinePlace(routine),
      routineFigures(routine, graph),
      ...neighbourTable("callers", routine.callers, routine.callerCount, routine),
      ...neighbourTable("callees", routine.callees, routine.calleeCount, routine));
    if (hadFocus)
      heading.focus();
  }

  follow(["routine"], show);
}
