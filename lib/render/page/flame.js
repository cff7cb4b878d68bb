
// The flame graph, outermost routine on top. Only frames wide enough to see are in the page.

const FRAME_HEIGHT = 21, NARROWEST_FRAME = 3, NARROWEST_LABEL = 28, DEEPEST_FRAME = 200, FRAMES_ABOVE = 6;
const ROWS_IN_VIEW = 22, FRAMES_IN_A_BUNDLE = 50;

// Figures come in pairs: the new run's, then the base's.
const differential = data.flame?.runs[1] > 0;

function buildFrames(flame) {
  const frames = [], means = (...sums) => sums.map((sum, side) => sum / flame.runs[side]);
  for (const [parent, routine, self, total, baseSelf, baseTotal] of flame.frames) {
    const frame = { parent: frames[parent], routine: routines[routine], children: [],
                    self: means(self, baseSelf), total: means(total, baseTotal) };
    frame.label = frame.routine?.label ?? "all";
    frame.parent?.children.push(frame);
    frames.push(frame);
  }
  return frames;
}

// A routine keeps its colour wherever it appears.
function warmColour(label) {
  let hash = 0;
  for (const letter of label.slice(0, 100))
    hash = Math.imul(hash ^ letter.codePointAt(0), 16777619) >>> 0;
  const hue = /^P?MPI_/i.test(label) ? 200 + hash % 20 : 12 + hash % 34;
  return `hsl(${hue} ${70 + (hash >>> 8) % 20}% var(--flame-light))`;
}

const frameChange = frame => frame.total[0] - frame.total[1];

function describeFrame(frame, root) {
  const [total, base] = frame.total;
  if (!differential)
    return `${timeWords(total)} (${percentWords(total, root.total[0])} of all), self ${timeWords(frame.self[0])}`;
  const relative = base ? ` (${signed(total - base, change => percentWords(change, base))})` : "";
  return `${timeWords(base)} → ${timeWords(total)}, ${signed(total - base, timeWords)}${relative}; ` +
         `self ${timeWords(frame.self[1])} → ${timeWords(frame.self[0])}`;
}

// Stands for callees that are too narrow or too deep to draw, so that one can still zoom in on them.
function bundle(parent, children) {
  const total = [0, 1].map(side => children.reduce((sum, child) => sum + child.total[side], 0));
  return { parent, children, total, self: [0, 0], label: `${children.length} more`, holds: children.some(child => child.holds) };
}

// The frames to draw under one, given the least time that is wide enough.
function framesBelow(frame, side, least, tooDeep) {
  const wide = child => child.total[side] >= least;
  const hidden = frame.children.filter(child => child.total[side] > 0 && (tooDeep || !wide(child))), bundles = [];
  for (let at = 0; at < hidden.length; at += FRAMES_IN_A_BUNDLE)
    bundles.push(bundle(frame, hidden.slice(at, at + FRAMES_IN_A_BUNDLE)));
  return [...(tooDeep ? [] : frame.children), ...bundles].filter(wide);
}

// Boxes for the frames from `top` down, with `left` and `width` as fractions. What is left of a frame's callees
// gets a box without a frame, since a gap would read as self time.
function layOutFrames(top, side, pixels) {
  const whole = top.total[side] || 1, boxes = [];
  const lineage = [top];
  while (lineage[0].parent && lineage.length <= FRAMES_ABOVE)
    lineage.unshift(lineage[0].parent);
  for (const frame of lineage)
    boxes.push({ frame, parent: boxes.at(-1), row: boxes.length, left: 0, width: 1, above: frame !== top });
  for (const box of boxes) {
    const { frame } = box;
    if (box.above || !frame || (frame !== top && !frame.routine))
      continue;
    let taken = 0;
    const place = (child, time) => {
      boxes.push({ frame: child, time, parent: box, row: box.row + 1, left: box.left + taken / whole, width: time / whole });
      taken += time;
    };
    for (const child of framesBelow(frame, side, NARROWEST_FRAME * whole / pixels, box.row >= DEEPEST_FRAME))
      place(child, child.total[side]);
    const rest = frame.total[side] - frame.self[side] - taken;
    if (rest / whole * pixels >= 1)
      place(null, rest);
  }
  return boxes;
}

// Time under a match counts once, however often the name recurs below it. Parents come first.
function matchedTime(frames, side, query) {
  let time = 0;
  for (const frame of frames) {
    frame.matches = Boolean(query && frame.parent) && frame.label.toLowerCase().includes(query);
    frame.covered = frame.matches || frame.parent?.covered;
    if (frame.matches && !frame.parent.covered)
      time += frame.total[side];
  }
  for (const frame of [...frames].reverse())
    frame.holds = frame.matches || frame.children.some(child => child.holds);
  return time;
}

function neighbourBox(boxes, box, key) {
  const framed = boxes.filter(other => other.frame), row = framed.filter(other => other.row === box.row);
  return {
    ArrowUp: box.parent,
    ArrowDown: framed.find(other => other.parent === box),
    ArrowLeft: row[row.indexOf(box) - 1],
    ArrowRight: row[row.indexOf(box) + 1],
  }[key];
}

function addFlame(flame) {
  const section = addSection(differential ? "Differential flame graph" : "Flame graph", flame.remarks);
  const frames = buildFrames(flame), root = frames[0], field = element("div");
  const largestChange = frames.reduce((most, frame) => Math.max(most, Math.abs(frameChange(frame))), 0);
  const reset = button("", "Reset zoom", () => zoom(root));
  const sides = chooser("Whose times are the widths", ["Widths of the new run", "Widths of the base"], () => zoom(root, false));
  section.tools.append(...(differential ? [sides] : []), reset);
  section.content.append(element("div", { className: "flame" }, field));
  const readout = addReadout(section, "Click or Enter zooms in, the arrow keys move, Escape zooms out.");
  let top = root, boxes = [], query = "";

  function makeBox(box, colour, pixels) {
    const { frame } = box, label = frame?.label ?? "<other paths>";
    const made = frame ? button("frame", "", () => zoom(frame)) : element("span", { className: "frame rest" });
    const words = `${label}  ${frame ? describeFrame(frame, root) : timeWords(box.time)}`;
    made.append(box.width * pixels >= NARROWEST_LABEL ? label : "");
    made.setAttribute("aria-label", words);
    made.classList.toggle("above", Boolean(box.above));
    made.classList.toggle("warm", Boolean(frame?.routine) && !differential);
    made.classList.toggle("match", Boolean(frame?.parent && (frame.routine ? frame.matches : frame.holds)));
    made.onpointerenter = made.onfocus = () => readout(words);
    Object.assign(made.style, { top: box.row * FRAME_HEIGHT + "px", left: 100 * box.left + "%", width: 100 * box.width + "%" });
    if (frame && (differential || frame.routine))
      made.style.setProperty("--fill", differential ? colour(frameChange(frame) / (largestChange || 1)) : warmColour(label));
    if (frame)
      made.tabIndex = frame === top ? 0 : -1;
    return box.element = made;
  }

  function draw() {
    const side = sides.selectedIndex, pixels = field.clientWidth, colour = colourScale("frame");
    const matched = matchedTime(frames, side, query), hadFocus = field.contains(document.activeElement);
    boxes = layOutFrames(top, side, pixels);
    field.replaceChildren(...boxes.map(box => makeBox(box, colour, pixels)));
    field.style.height = (boxes.at(-1).row + 1) * FRAME_HEIGHT + "px";
    // A thin, deep spike is scrolled to, and does not push the rest of the page down.
    const labelled = boxes.findLast(box => box.width * pixels >= NARROWEST_LABEL) ?? boxes[0];
    field.parentNode.style.maxHeight = Math.min(ROWS_IN_VIEW, labelled.row + 1.5) * FRAME_HEIGHT + "px";
    reset.disabled = top === root;
    section.status.replaceChildren(...(
      query ? [`${timeWords(matched)} (${percentWords(matched, root.total[side])}) is under the matches in this graph`]
      : differential ? legend(colour, -1, `${timeWords(largestChange)} less`, `${timeWords(largestChange)} more`) : []));
    if (hadFocus)
      focusTop();
  }

  const focusTop = () => boxes.find(box => box.frame === top).element.focus();

  function zoom(frame, focus = true) {
    top = frame;
    draw();
    if (focus)
      focusTop();
    if (frame.routine)
      tell("choose", frame.routine);
  }

  field.onpointerleave = () => readout();
  field.onkeydown = event => {
    if (event.key === "Escape")
      zoom(root);
    if (!event.key.startsWith("Arrow"))
      return;
    event.preventDefault();
    const box = boxes.find(other => other.element === event.target), next = neighbourBox(boxes, box, event.key);
    if (next) {
      box.element.tabIndex = -1;
      next.element.tabIndex = 0;
      next.element.focus();
    }
  };
  listen("search", text => { query = text; draw(); });
  listen("theme", draw);
  addEventListener("resize", draw);
  draw();
}
