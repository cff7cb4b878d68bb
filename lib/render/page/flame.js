
// The flame graph, outermost routine on top. Only frames wide enough to see are in the page.
//
// A frame is a call path, or a bundle of paths too small to draw; only a path below the root has a routine.
// A box is a frame's place in the drawing.

const FRAME_HEIGHT = 21; // pixels, as the next two
const NARROWEST_FRAME = 3;
const NARROWEST_LABEL = 28;
const DEEPEST_FRAME = 200;
const FRAMES_ABOVE = 6; // the one that is zoomed in on
const ROWS_IN_VIEW = 22;
const FRAMES_IN_A_BUNDLE = 50;

// A frame's figures are pairs, indexed by side.
const NEW = 0;
const BASE = 1;

const differential = firstData.flame?.runs[BASE] > 0;

// Parents come first.
function buildFrames(flame) {
  const means = (newSum, baseSum) => [newSum / flame.runs[NEW], baseSum / flame.runs[BASE]];
  const frames = [];
  for (const [parentIndex, routineIndex, self, total, baseSelf, baseTotal] of flame.frames) {
    const routine = routines[routineIndex];
    const frame = {
      parent: frames[parentIndex],
      children: [],
      routine,
      label: routine?.label ?? "all",
      self: means(self, baseSelf),
      total: means(total, baseTotal),
    };
    frame.parent?.children.push(frame);
    frames.push(frame);
  }
  return frames;
}

function hashLabel(label) {
  const FNV_PRIME = 16777619;
  let hash = 0;
  for (const letter of label.slice(0, 100))
    hash = Math.imul(hash ^ letter.codePointAt(0), FNV_PRIME) >>> 0;
  return hash;
}

// Blue for MPI, orange for the rest. A routine keeps its shade wherever it appears.
function routineColour(label) {
  const hash = hashLabel(label);
  const hue = /^P?MPI_/i.test(label) ? 200 + hash % 20 : 12 + hash % 34;
  const saturation = 70 + (hash >>> 8) % 20;
  return `hsl(${hue} ${saturation}% var(--flame-light))`;
}

const frameChange = frame => frame.total[NEW] - frame.total[BASE];

function describeFrame(frame, root) {
  const { self, total } = frame;
  if (!differential)
    return `${timeWords(total[NEW])} (${percentWords(total[NEW], root.total[NEW])} of all), self ${timeWords(self[NEW])}`;
  let change = signedWords(frameChange(frame), timeWords);
  if (total[BASE])
    change += ` (${signedWords(frameChange(frame), part => percentWords(part, total[BASE]))})`;
  return `${timeWords(total[BASE])} → ${timeWords(total[NEW])}, ${change}; ` +
         `self ${timeWords(self[BASE])} → ${timeWords(self[NEW])}`;
}

// Stands for callees that are too narrow or too deep to draw, so that one can still zoom in on them.
function makeBundle(parent, children) {
  const sum = side => children.reduce((time, child) => time + child.total[side], 0);
  return {
    parent,
    children,
    label: `${children.length} more`,
    self: [0, 0],
    total: [sum(NEW), sum(BASE)],
    holdsMatch: children.some(child => child.holdsMatch),
  };
}

// The frames to draw under one, given the least time that is wide enough.
function framesBelow(frame, side, leastTime, tooDeep) {
  const isWide = child => child.total[side] >= leastTime;
  const isDrawn = child => !tooDeep && isWide(child);
  const hidden = frame.children.filter(child => child.total[side] > 0 && !isDrawn(child));
  const bundles = [];
  for (let at = 0; at < hidden.length; at += FRAMES_IN_A_BUNDLE)
    bundles.push(makeBundle(frame, hidden.slice(at, at + FRAMES_IN_A_BUNDLE)));
  return [...frame.children.filter(isDrawn), ...bundles.filter(isWide)];
}

// The frame and its nearest ancestors, outermost first.
function frameWithAncestors(frame) {
  const frames = [frame];
  while (frames[0].parent && frames.length <= FRAMES_ABOVE)
    frames.unshift(frames[0].parent);
  return frames;
}

// Boxes for the frames from `top` down, row after row, with `left` and `width` as fractions. What is left of a
// frame's callees gets a box without a frame, since a gap would read as self time.
function layOutFrames(top, side, pixels) {
  const whole = top.total[side] || 1;
  const leastTime = NARROWEST_FRAME * whole / pixels;
  const boxes = [];
  for (const frame of frameWithAncestors(top))
    boxes.push({ frame, parent: boxes.at(-1), row: boxes.length, left: 0, width: 1, above: frame !== top });

  function addBoxesBelow(parent) {
    let taken = 0;

    function addBox(frame, time) {
      boxes.push({ frame, time, parent, row: parent.row + 1, left: parent.left + taken / whole, width: time / whole });
      taken += time;
    }

    for (const child of framesBelow(parent.frame, side, leastTime, parent.row >= DEEPEST_FRAME))
      addBox(child, child.total[side]);
    const rest = parent.frame.total[side] - parent.frame.self[side] - taken;
    if (rest / whole * pixels >= 1)
      addBox(null, rest);
  }

  // The loop also meets the boxes that it adds. A bundle stays closed unless it is the top.
  for (const box of boxes) {
    if (box.frame === top || (box.frame?.routine && !box.above))
      addBoxesBelow(box);
  }
  return boxes;
}

function markMatches(frames, query) {
  for (const frame of frames) {
    frame.matches = Boolean(query && frame.routine) && frame.label.toLowerCase().includes(query);
    frame.underMatch = Boolean(frame.parent?.matches || frame.parent?.underMatch);
  }
  for (const frame of [...frames].reverse())
    frame.holdsMatch = frame.matches || frame.children.some(child => child.holdsMatch);
}

// Time under a match counts once, however often the name recurs below it.
function matchedTime(frames, side) {
  const outermost = frames.filter(frame => frame.matches && !frame.underMatch);
  return outermost.reduce((time, frame) => time + frame.total[side], 0);
}

function isHighlighted(frame) {
  const isBundle = frame.parent && !frame.routine;
  return isBundle ? frame.holdsMatch : frame.matches;
}

function neighbourBox(boxes, box, key) {
  const framed = boxes.filter(other => other.frame);
  const row = framed.filter(other => other.row === box.row);
  const neighbours = {
    ArrowUp: box.parent,
    ArrowDown: framed.find(other => other.parent === box),
    ArrowLeft: row[row.indexOf(box) - 1],
    ArrowRight: row[row.indexOf(box) + 1],
  };
  return neighbours[key];
}

function addFlame(flame) {
  const frames = buildFrames(flame);
  const root = frames[0];
  const largestChange = frames.reduce((most, frame) => Math.max(most, Math.abs(frameChange(frame))), 0);
  let top = root;
  let boxes = [];
  let query = "";

  const section = addSection(differential ? "Differential flame graph" : "Flame graph", flame.remarks);
  const sides = chooser("Whose figures are the widths", ["Widths of the new run", "Widths of the base"], () => {
    top = root;
    draw();
  });
  const reset = button("", "Reset zoom", () => zoom(root));
  const field = element("div");
  const viewport = element("div", { className: "flame" }, field);
  if (differential)
    section.tools.append(sides);
  section.tools.append(reset);
  section.content.append(viewport);
  const readout = addReadout(section, "Click or Enter zooms in, the arrow keys move, Escape zooms out.");

  function makeFrameButton(box, changeColour) {
    const { frame } = box;
    const made = button("frame", "", () => zoom(frame));
    made.tabIndex = frame === top ? 0 : -1;
    made.classList.toggle("above", Boolean(box.above));
    made.classList.toggle("match", isHighlighted(frame));
    if (differential) {
      made.style.setProperty("--fill", changeColour(frameChange(frame) / (largestChange || 1)));
    } else if (frame.routine) {
      made.classList.add("warm");
      made.style.setProperty("--fill", routineColour(frame.label));
    }
    return made;
  }

  function makeBoxElement(box, changeColour) {
    const { frame } = box;
    const made = frame ? makeFrameButton(box, changeColour) : element("span", { className: "frame rest" });
    const label = frame?.label ?? "<other paths>";
    const description = `${label}  ${frame ? describeFrame(frame, root) : timeWords(box.time)}`;
    if (box.labelled)
      made.append(label);
    made.setAttribute("aria-label", description);
    made.onpointerenter = () => readout(description);
    made.onfocus = () => readout(description);
    made.style.top = box.row * FRAME_HEIGHT + "px";
    made.style.left = cssPercent(box.left);
    made.style.width = cssPercent(box.width);
    return made;
  }

  // A thin, deep spike is scrolled to, and does not push the rest of the page down.
  function fitHeight() {
    const lowestLabelled = boxes.findLast(box => box.labelled) ?? boxes[0];
    field.style.height = (boxes.at(-1).row + 1) * FRAME_HEIGHT + "px";
    viewport.style.maxHeight = Math.min(ROWS_IN_VIEW, lowestLabelled.row + 1.5) * FRAME_HEIGHT + "px";
  }

  function statusParts(side, changeColour) {
    if (query) {
      const time = matchedTime(frames, side);
      return [`${timeWords(time)} (${percentWords(time, root.total[side])}) is under the matches in this graph`];
    }
    return differential ? differenceLegend(changeColour, largestChange) : [];
  }

  function focusTop() {
    boxes.find(box => box.frame === top).element.focus();
  }

  function draw() {
    const side = sides.selectedIndex;
    const pixels = field.clientWidth;
    const changeColour = colourScale("frame");
    const hadFocus = field.contains(document.activeElement);
    markMatches(frames, query);
    boxes = layOutFrames(top, side, pixels);
    for (const box of boxes) {
      box.labelled = box.width * pixels >= NARROWEST_LABEL;
      box.element = makeBoxElement(box, changeColour);
    }
    field.replaceChildren(...boxes.map(box => box.element));
    fitHeight();
    reset.disabled = top === root;
    section.status.replaceChildren(...statusParts(side, changeColour));
    if (hadFocus)
      focusTop();
  }

  function zoom(frame) {
    top = frame;
    draw();
    focusTop();
    if (frame.routine)
      announce("choose", frame.routine);
  }

  function moveFocus(event) {
    event.preventDefault();
    const box = boxes.find(other => other.element === event.target);
    const next = neighbourBox(boxes, box, event.key);
    if (!next)
      return;
    box.element.tabIndex = -1;
    next.element.tabIndex = 0;
    next.element.focus();
  }

  field.onpointerleave = () => readout();
  field.onkeydown = event => {
    if (event.key === "Escape")
      zoom(root);
    else if (event.key.startsWith("Arrow"))
      moveFocus(event);
  };
  listen("search", text => {
    query = text;
    draw();
  });
  listen("theme", draw);
  addEventListener("resize", draw, { signal: listeners.signal });
  draw();
}
