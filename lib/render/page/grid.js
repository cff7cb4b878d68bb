
// Grids over peers: a canvas with one pixel for each cell, stretched, and a cursor for pointer and keyboard.

const HEAT_MAP_HEIGHT = 380, LOWEST_HEAT_ROW = 18, HIGHEST_HEAT_ROW = 30, MOST_TICKS = 16;

// Every label of a short axis; of a long one, the first peer of evenly spaced cells.
function axis(className, labels) {
  const step = Math.ceil(labels.length / MOST_TICKS), ticks = [];
  for (let at = 0; at < labels.length; at += step) {
    ticks.push(element("span", {}, labels[at].split("-")[0]));
    ticks.at(-1).style.flexGrow = Math.min(step, labels.length - at);
  }
  return element("div", { className: className + (step === 1 ? " every" : "") }, ...ticks);
}

// `shade` gives a cell's place on the colour scale, and `describe` its words. Gives the function that paints.
function addGrid(section, grid, rowAxis, hint, shade, describe) {
  const width = grid.columns.length, height = grid.rows.length;
  const canvas = element("canvas", { width, height }), cursor = element("div", { className: "cursor", hidden: true });
  const field = element("div", { className: "field", tabIndex: 0 }, canvas, cursor);
  field.setAttribute("role", "application");
  field.setAttribute("aria-label", hint);
  section.content.append(element("div", { className: "grid" }, axis("across", grid.columns), rowAxis, field));
  const readout = addReadout(section, hint);
  const cellAt = (row, column) => grid.cells.slice(2 * (row * width + column), 2 * (row * width + column + 1));
  let row = 0, column = 0;

  function moveTo(down, across) {
    row = Math.max(0, Math.min(height - 1, Math.floor(down)));
    column = Math.max(0, Math.min(width - 1, Math.floor(across)));
    Object.assign(cursor.style, { top: 100 * row / height + "%", height: 100 / height + "%",
                                  left: 100 * column / width + "%", width: 100 / width + "%" });
    cursor.hidden = false;
    readout(describe(cellAt(row, column), row, column));
  }

  field.onfocus = () => moveTo(row, column);
  field.onblur = field.onpointerleave = () => { cursor.hidden = true; readout(); };
  field.onpointermove = event => moveTo(event.offsetY / field.clientHeight * height, event.offsetX / field.clientWidth * width);
  field.onkeydown = event => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Home: [0, -width], End: [0, width] }[event.key];
    if (!step)
      return;
    event.preventDefault();
    const stride = event.shiftKey ? 10 : 1;
    moveTo(row + stride * step[0], column + stride * step[1]);
  };
  return colour => {
    const context = canvas.getContext("2d");
    for (let y = 0; y < height; y++)
      for (let x = 0; x < width; x++) {
        context.fillStyle = colour(shade(cellAt(y, x), y));
        context.fillRect(x, y, 1, 1);
      }
  };
}

// The scale ends at the largest value, so a small routine's noise stays pale beside a real imbalance.
function addHeatMap(grid, parent) {
  const section = addSection("Heat map: routines by peer", grid.remarks, parent);
  const mode = chooser("What the colour shows", ["Against the routine's average", `The ${grid.figure} time itself`], draw);
  const value = (time, row) => mode.selectedIndex ? time : time - grid.averages[row];
  const names = grid.rows.map(name => {
    const routine = routineNamed(name);
    return Object.assign(routine ? routineLink(routine) : element("span", {}, name), { title: name, tabIndex: -1 });
  });
  const rowAxis = element("div", { className: "down" }, ...names);
  const rowHeight = Math.max(LOWEST_HEAT_ROW, Math.min(HIGHEST_HEAT_ROW, Math.floor(HEAT_MAP_HEIGHT / names.length)));
  Object.assign(rowAxis.style, { height: rowHeight * names.length + "px", lineHeight: rowHeight + "px" });
  let largest = 0;
  const paint = addGrid(section, grid, rowAxis, "Routines down, peers across. Point at a cell, or use the arrow keys.",
    ([time], row) => value(time, row) / (largest || 1),
    ([time, peer], row) => `peer ${peer}: ${grid.figure} ${timeWords(time)}, ` +
      `${signed(time - grid.averages[row], skew => percentWords(skew, grid.averages[row]))} on the average of ` +
      `${timeWords(grid.averages[row])}, in ${grid.rows[row]}`);

  function draw() {
    largest = 0;
    for (let at = 0; at < grid.cells.length / 2; at++)
      largest = Math.max(largest, Math.abs(value(grid.cells[2 * at], Math.floor(at / grid.columns.length))));
    const colour = colourScale("scale"), end = timeWords(largest);
    paint(colour);
    section.status.replaceChildren(...(mode.selectedIndex ? legend(colour, 0, "0", end) : legend(colour, -1, `${end} less`, `${end} more`)));
  }

  section.tools.append(mode);
  listen("theme", draw);
  draw();
}

// A pair that talks at all gets a visible shade.
function addMessages(grid, parent) {
  const section = addSection("Messages: the communication matrix", grid.remarks, parent);
  const mode = chooser("What the colour shows", ["Bytes", "Messages"], draw);
  const peers = label => (label.includes("-") ? "peers " : "peer ") + label;
  let largest = 0;
  const paint = addGrid(section, grid, axis("down", grid.rows), "Senders down, receivers across. Point at a cell, or use the arrow keys.",
    cell => cell[mode.selectedIndex] && 0.12 + 0.88 * cell[mode.selectedIndex] / largest,
    ([bytes, count], row, column) =>
      `${peers(grid.rows[row])} → ${peers(grid.columns[column])}: ${countWords(count)} message${count === 1 ? "" : "s"}, ${byteWords(bytes)}`);

  function draw() {
    largest = grid.cells.reduce((most, value, at) => at % 2 === mode.selectedIndex ? Math.max(most, value) : most, 0);
    const colour = colourScale("scale");
    paint(colour);
    section.status.replaceChildren(...legend(colour, 0, "0", (mode.selectedIndex ? countWords : byteWords)(largest)));
  }

  section.tools.append(mode);
  listen("theme", draw);
  draw();
}
