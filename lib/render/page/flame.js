
// The flame graph, outermost routine on top. Only frames wide enough to see are in the page.
//
// A frame is a call path, or a bundle of paths too small to draw; only a path below the root has a routine.
// A box is a frame's place in the drawing.

const FRAME_HEIGHT = 21; // pixels, as the next three
const LETTER_WIDTH = 7;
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

// Frames may count calls, while the rest of the page has times.
const frameWords = amount => amountWords(amount, data.flame.unit ?? data.unit);

// Parents come first.
function buildFrames(flame) {
  const means = (newSum, baseSum) => [newSum / flame.runs[NEW], differential ? baseSum / flame.runs[BASE] : 0];
  const frames = [];
  for (const [parentIndex, routineIndex, self, total, baseSelf, baseTotal] of flame.frames) {
    const routine = routines[routineIndex];
    const frame = {
      index: frames.length,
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
  const hue = /^(P?MPI_|<MPI )/i.test(label) ? 200 + hash % 20 : 12 + hash % 34;
  const saturation = 70 + (hash >>> 8) % 20;
  return `hsl(${hue} ${saturation}% var(--flame-light))`;
}

// In a narrow frame, all of a module's or class's routines would read alike. So those qualifiers go first.
function fitLabel(label, pixels) {
  const QUALIFIER = /^…?\w+(<[^<>]*>)?::/;
  const fits = text => (text.length + 1) * LETTER_WIDTH <= pixels;
  let fitted = label;
  while (!fits(fitted) && QUALIFIER.test(fitted))
    fitted = fitted.replace(QUALIFIER, "…");
  return fits(fitted) ? fitted : fitted.replace(/^…/, "");
}

const frameChange = frame => frame.total[NEW] - frame.total[BASE];

function describeChange(total) {
  const change = total[NEW] - total[BASE];
  const percent = total[BASE] ? ` (${signedWords(change, part => percentWords(part, total[BASE]))})` : "";
  return `${frameWords(total[BASE])} → ${frameWords(total[NEW])}, ${signedWords(change, frameWords)}${percent}`;
}

function describeFrame({ self, total }, root) {
  if (differential)
    return `${describeChange(total)}; self ${frameWords(self[BASE])} → ${frameWords(self[NEW])}`;
  return `${frameWords(total[NEW])} (${percentWords(total[NEW], root.total[NEW])} of all), self ${frameWords(self[NEW])}`;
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
  };
}

// In the address, a frame is its index, and a bundle "of-" and those of its frames.
function frameKey(frame) {
  if (frame.index !== undefined)
    return frame.index || null;
  return ["of", ...frame.children.map(child => child.index)].join("-");
}

function frameOfKey(key, frames) {
  const members = key?.startsWith("of-") ? key.split("-").map(index => frames[Number(index)]).filter(frame => frame?.parent) : [];
  return members.length > 0 ? makeBundle(members[0].parent, members) : frames[Number(key)] ?? frames[0];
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

// Outermost first.
function ancestorsOf(frame) {
  const ancestors = [];
  for (let above = frame.parent; above; above = above.parent)
    ancestors.push(above);
  return ancestors.reverse();
}

// Boxes for the frames from `top` down, row after row, with `left` and `width` as fractions. What is left of a
// frame's callees gets a box without a frame, since a gap would read as self time.
function layOutFrames(top, side, pixels) {
  const whole = top.total[side] || 1;
  const leastTime = NARROWEST_FRAME * whole / pixels;
  const boxes = [];
  for (const frame of [...ancestorsOf(top).slice(-FRAMES_ABOVE), top])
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
  for (const frame of frames)
    frame.matches = Boolean(query && frame.routine) && frame.label.toLowerCase().includes(query);
  for (const frame of [...frames].reverse())
    frame.holdsMatch = frame.matches || frame.children.some(child => child.holdsMatch);
}

// By side, from `top` down. Time under a match counts once, however often the name recurs below it.
function matchedTimes(top) {
  const times = [0, 0];
  const waiting = [top];
  for (const frame of waiting) {
    if (frame.matches) {
      times[NEW] += frame.total[NEW];
      times[BASE] += frame.total[BASE];
    } else {
      frame.children.forEach(child => waiting.push(child));
    }
  }
  return times;
}

function describeMatches(top, side) {
  const times = matchedTimes(top);
  const share = `${percentWords(times[side], top.total[side])}${top.parent ? " of " + top.label : ""}`;
  if (differential)
    return `Under the matches: ${describeChange(times)}; ${share}${top.parent ? "" : " of the width"}`;
  return `${frameWords(times[NEW])} (${share}) is under the matches in this graph`;
}

function isHighlighted(frame) {
  const isBundle = frame.index === undefined;
  return isBundle ? frame.children.some(child => child.holdsMatch) : frame.matches;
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

function addFlame(flame, frames) {
  const root = frames[0];
  // The root's change would leave routines that stand alone all pale.
  const largestChange = frames.slice(1).reduce((most, frame) => Math.max(most, Math.abs(frameChange(frame))), 0);
  let top = root;
  let boxes = [];
  let query = "";
  let side = NEW;

  const title = differential ? `Differential flame graph: ${flame.unit ? flame.unit.counted : timeNoun()}` : "Flame graph";
  const section = addSection(title, flame.remarks);
  const reset = button("", "Reset zoom", () => zoom(root));
  const field = element("div");
  const viewport = element("div", { className: "flame" }, field);
  section.content.append(viewport);
  const readout = addReadout(section, "Click or Enter zooms in, the arrow keys move, Escape goes up a level.");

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
    const figures = frame ? describeFrame(frame, root) : frameWords(box.time);
    if (box.labelled)
      made.append(fitLabel(label, box.pixels));
    made.setAttribute("aria-label", `${label}  ${figures}`);
    made.onpointerenter = () => readout(figures, label);
    made.onfocus = () => readout(figures, label);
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

  function statusParts(changeColour) {
    if (query)
      return [describeMatches(top, side)];
    return differential ? differenceLegend(changeColour, frameWords(largestChange)) : [];
  }

  function focusTop() {
    boxes.find(box => box.frame === top).element.focus();
  }

  function draw() {
    const pixels = field.clientWidth;
    const changeColour = colourScale("frame");
    const hadFocus = field.contains(document.activeElement);
    markMatches(frames, query);
    boxes = layOutFrames(top, side, pixels);
    for (const box of boxes) {
      box.pixels = box.width * pixels;
      box.labelled = box.pixels >= NARROWEST_LABEL;
      box.element = makeBoxElement(box, changeColour);
    }
    field.replaceChildren(...boxes.map(box => box.element));
    fitHeight();
    reset.disabled = top === root;
    section.status.replaceChildren(...statusParts(changeColour));
    if (hadFocus)
      focusTop();
  }

  function zoom(frame) {
    changeAddress({ zoom: frameKey(frame), ...(frame.routine && { routine: frame.label }) });
    focusTop();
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
    if (event.key.startsWith("Arrow"))
      moveFocus(event);
  };
  // After a reload, or in a link's page, nothing has the focus.
  addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && top !== root && (target === document.body || section.root.contains(target)))
      zoom(top.parent);
  }, { signal: listeners.signal });
  follow(["zoom", "search"], (key, text) => {
    top = frameOfKey(key, frames);
    query = searchedText(text);
    draw();
  });
  if (differential) {
    addModes(section, "Whose figures are the widths", ["Widths of the new run", "Widths of the base"], mode => {
      side = mode;
      draw();
    });
  }
  section.tools.append(reset);
  listen("theme", draw);
  addEventListener("resize", draw, { signal: listeners.signal });
}
