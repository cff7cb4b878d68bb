
// Grids over peers: a canvas with one pixel for each cell, stretched, and a cursor for pointer and keyboard.

const HEAT_MAP_HEIGHT = 380; // pixels, as the next two
const LOWEST_HEAT_ROW = 18;
const HIGHEST_HEAT_ROW = 30;
const MOST_TICKS = 16;
const MOST_FIGURES_ACROSS = 16; // a grid no wider has borders, and figures where they fit
const STRIDE_WITH_SHIFT = 10;
const LEAST_HEAT_SCALE = 0.05; // of the largest average, so that a balanced run looks it
const PALEST_MESSAGE = 0.12; // a pair that talks at all gets a visible shade

// Every label of a short axis; of a long one, the first peer of evenly spaced cells.
function axis(className, labels) {
  const step = Math.ceil(labels.length / MOST_TICKS);
  const made = element("div", { className });
  made.classList.toggle("every", step === 1);
  for (let at = 0; at < labels.length; at += step) {
    const firstPeer = labels[at].split("-")[0];
    const tick = element("span", {}, firstPeer);
    tick.style.flexGrow = Math.min(step, labels.length - at);
    made.append(tick);
  }
  return made;
}

// Row after row. `unpack` makes a cell of its two figures, its row and its column.
function unpackCells(grid, unpack) {
  const cells = [];
  for (let row = 0; row < grid.rows.length; row++) {
    for (let column = 0; column < grid.columns.length; column++) {
      const at = 2 * cells.length;
      cells.push(unpack(grid.cells[at], grid.cells[at + 1], row, column));
    }
  }
  return cells;
}

// Calls `onMove` with the index of the cell under the pointer or the keyboard, or with null on leaving.
function addCursor(field, width, height, onMove) {
  const cursor = element("div", { className: "cursor", hidden: true });
  cursor.style.width = cssPercent(1 / width);
  cursor.style.height = cssPercent(1 / height);
  field.append(cursor);
  const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Home: [0, -width], End: [0, width] };
  let row = 0;
  let column = 0;

  function moveTo(down, across) {
    row = clamp(Math.floor(down), 0, height - 1);
    column = clamp(Math.floor(across), 0, width - 1);
    cursor.style.top = cssPercent(row / height);
    cursor.style.left = cssPercent(column / width);
    cursor.hidden = false;
    onMove(row * width + column);
  }

  function hide() {
    cursor.hidden = true;
    onMove(null);
  }

  field.onfocus = () => moveTo(row, column);
  field.onblur = hide;
  field.onpointerleave = hide;
  field.onpointermove = event => moveTo(event.offsetY / field.clientHeight * height, event.offsetX / field.clientWidth * width);
  field.onkeydown = event => {
    if (!steps[event.key])
      return;
    event.preventDefault();
    const [down, across] = steps[event.key];
    const stride = event.shiftKey ? STRIDE_WITH_SHIFT : 1;
    moveTo(row + stride * down, column + stride * across);
  };
}

function inkOn(colour) {
  const [red, green, blue] = colour.match(/\d+/g).map(Number);
  return 0.3 * red + 0.59 * green + 0.11 * blue > 125 ? "#1c2128" : "#fff";
}

function cellFigure(colour, text) {
  const made = element("div", {}, element("span", {}, text));
  made.style.background = colour;
  made.style.color = inkOn(colour);
  return made;
}

// Gives the function that paints, which takes functions from a cell to its colour and to its figure.
function addGrid(section, grid, { cells, rowAxis, instructions, describe }) {
  const width = grid.columns.length;
  const height = grid.rows.length;
  const canvas = element("canvas", { width, height });
  const figures = element("div", { className: "cells" });
  figures.style.gridTemplateColumns = `repeat(${width}, minmax(0, 1fr))`;
  const field = element("div", { className: "field", tabIndex: 0 }, canvas, figures);
  field.setAttribute("role", "application");
  field.setAttribute("aria-label", instructions);
  section.content.append(element("div", { className: "grid" }, axis("across", grid.columns), rowAxis, field));
  section.content.style.setProperty("--columns", width);
  const readout = addReadout(section, instructions);
  addCursor(field, width, height, index => readout(index === null ? null : describe(cells[index])));

  return (colourOf, figureOf) => {
    const context = canvas.getContext("2d");
    for (const cell of cells) {
      context.fillStyle = colourOf(cell);
      context.fillRect(cell.column, cell.row, 1, 1);
    }
    if (width <= MOST_FIGURES_ACROSS)
      figures.replaceChildren(...cells.map(cell => cellFigure(colourOf(cell), figureOf(cell))));
  };
}

const largestOf = (cells, valueOf) => cells.reduce((most, cell) => Math.max(most, Math.abs(valueOf(cell))), 0);

function routineAxis(names) {
  const made = element("div", { className: "down" });
  for (const name of names) {
    const routine = routineNamed(name);
    const label = routine ? routineLink(routine) : element("span");
    label.replaceChildren(element("bdi", { dir: "ltr" }, name));
    label.title = name;
    label.tabIndex = -1;
    made.append(label);
  }
  const rowHeight = clamp(Math.floor(HEAT_MAP_HEIGHT / names.length), LOWEST_HEAT_ROW, HIGHEST_HEAT_ROW);
  made.style.height = rowHeight * names.length + "px";
  made.style.lineHeight = rowHeight + "px";
  return made;
}

// The scale ends at the largest value, so a small routine's noise stays pale beside a real imbalance.
function addHeatMap(grid, parent) {
  const section = addSection("Heat map: routines by peer", grid.remarks, parent);
  let againstAverage = true;
  const cells = unpackCells(grid, (time, peer, row, column) => ({ time, peer, row, column }));
  const paint = addGrid(section, grid, {
    cells,
    rowAxis: routineAxis(grid.rows),
    instructions: "Routines down, peers across. Point at a cell, or use the arrow keys.",
    describe,
  });

  function describe({ time, peer, row }) {
    const average = grid.averages[row];
    const skew = signedWords(time - average, part => percentWords(part, average));
    return `peer ${peer}: ${grid.figure} ${timeWords(time)}, ${skew} on the average of ${timeWords(average)}, in ${grid.rows[row]}`;
  }

  function draw() {
    const valueOf = ({ time, row }) => againstAverage ? time - grid.averages[row] : time;
    const largest = Math.max(largestOf(cells, valueOf), LEAST_HEAT_SCALE * Math.max(...grid.averages));
    const colour = colourScale("scale");
    paint(cell => colour(valueOf(cell) / (largest || 1)), cell => briefWords(cell.time));
    const key = againstAverage ? differenceLegend(colour, timeWords(largest)) : legend(colour, 0, "0", timeWords(largest));
    section.status.replaceChildren(...key);
  }

  listen("theme", draw);
  addModes(section, "What the colour shows", ["Against the routine's average", `The ${grid.figure} ${timeNoun()} itself`], mode => {
    againstAverage = mode === 0;
    draw();
  });
}

const peerWords = label => label.includes("-") ? `peers ${label}` : `peer ${label}`;

function addMessages(grid, parent) {
  const modes = [
    { name: "Bytes", valueOf: cell => cell.bytes, words: byteWords },
    { name: "Messages", valueOf: cell => cell.messages, words: count => briefWords(count, { quantity: "count", scale: 1 }) },
  ];
  const section = addSection("Messages: the communication matrix", grid.remarks, parent);
  let mode = modes[0];
  const cells = unpackCells(grid, (bytes, messages, row, column) => ({ bytes, messages, row, column }));
  const paint = addGrid(section, grid, {
    cells,
    rowAxis: axis("down", grid.rows),
    instructions: "Senders down, receivers across. Point at a cell, or use the arrow keys.",
    describe,
  });

  function describe({ bytes, messages, row, column }) {
    const pair = `${peerWords(grid.rows[row])} → ${peerWords(grid.columns[column])}`;
    return `${pair}: ${countWords(messages)} ${messages === 1 ? "message" : "messages"}, ${byteWords(bytes)}`;
  }

  function draw() {
    const { valueOf, words } = mode;
    const largest = largestOf(cells, valueOf);
    const shade = value => value === 0 ? 0 : PALEST_MESSAGE + (1 - PALEST_MESSAGE) * value / largest;
    const colour = colourScale("scale");
    paint(cell => colour(shade(valueOf(cell))), cell => valueOf(cell) ? words(valueOf(cell)) : "");
    section.status.replaceChildren(...legend(colour, 0, "0", words(largest)));
  }

  listen("theme", draw);
  addModes(section, "What the colour shows", modes.map(({ name }) => name), index => {
    mode = modes[index];
    draw();
  });
}
