
// Charts over a row of positions; see lib/document/chart.h. They are SVG, which stretches and prints.

const CHART = { width: 560, height: 300, left: 76, right: 14, top: 12, bottom: 42 };
const MOST_POSITION_TICKS = 10;
const MOST_VALUE_TICKS = 8;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS(document.getElementById("chart").content.firstElementChild.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes))
    made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// From a part of the plot's width or height to the picture's coordinates.
const chartX = part => CHART.left + part * (CHART.width - CHART.left - CHART.right);
const chartY = part => CHART.height - CHART.bottom - part * (CHART.height - CHART.bottom - CHART.top);

const seriesColour = (series, index) => series.isReference ? "var(--series-faint)" : `var(--series-${index % 7})`;
const logarithmic = (least, most) => value => Math.log(value / least) / Math.log(most / least);

// Each tick is {part, label}. Positions too near the one before are left without a label.
function drawAxes(chart, parts, valueTicks) {
  const shapes = [];
  for (const { part, label } of valueTicks) {
    shapes.push(shape("line", { class: "rule", x1: chartX(0), x2: chartX(1), y1: chartY(part), y2: chartY(part) }));
    shapes.push(shape("text", { x: CHART.left - 6, y: chartY(part) + 4, "text-anchor": "end" }, label));
  }
  let lastLabelled = -Infinity;
  parts.forEach((part, index) => {
    if (part - lastLabelled < 0.99 / MOST_POSITION_TICKS)
      return;
    lastLabelled = part;
    shapes.push(shape("text", { x: chartX(part), y: chartY(0) + 17, "text-anchor": "middle" }, countWords(chart.positions[index])));
  });
  shapes.push(shape("text", { x: chartX(0.5), y: CHART.height - 4, "text-anchor": "middle" }, chart.axis));
  return shapes;
}

// The pointer or the Tab key brings its figures to the readout.
function describeShape(made, text, readout) {
  made.setAttribute("tabindex", 0);
  made.setAttribute("aria-label", text);
  made.onpointerenter = made.onfocus = () => readout(text);
  made.onpointerleave = made.onblur = () => readout(null);
  return made;
}

const positionWords = (chart, index) => `${chart.axis} ${countWords(chart.positions[index])}`;

function drawRatios(chart, readout) {
  const values = chart.series.flatMap(series => series.values);
  const lowest = Math.floor(Math.log2(Math.min(...values)));
  const highest = Math.max(lowest + 1, Math.ceil(Math.log2(Math.max(...values))));
  const heightOf = logarithmic(2 ** lowest, 2 ** highest);
  const ticks = [];
  for (let power = lowest; power <= highest; power += Math.ceil((highest - lowest) / MOST_VALUE_TICKS))
    ticks.push({ part: heightOf(2 ** power), label: countWords(2 ** power) + "×" });
  const parts = chart.positions.map(logarithmic(chart.positions[0], chart.positions.at(-1))).map(part => 0.04 + 0.92 * part);

  const shapes = drawAxes(chart, parts, ticks);
  chart.series.forEach((series, number) => {
    const points = series.values.map((value, index) => [chartX(parts[index]), chartY(heightOf(value))]);
    const colour = seriesColour(series, number);
    shapes.push(shape("polyline", { class: series.isReference ? "reference" : "", points: points.join(" "), stroke: colour }));
    if (series.isReference)
      return;
    points.forEach(([cx, cy], index) => {
      const figures = chart.series.map(({ name, values }) => `${name} ${values[index].toFixed(2)}×`);
      const point = shape("circle", { cx, cy, r: 5, fill: colour });
      shapes.push(describeShape(point, `${positionWords(chart, index)}: ${figures.join(", ")}`, readout));
    });
  });
  return shapes;
}

// 1, 2 or 5 times a power of ten.
function tickStep(largest) {
  const least = largest / MOST_VALUE_TICKS;
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find(factor => factor * power >= least);
}

function drawStacks(chart, readout, asShares) {
  const sums = chart.positions.map((_, index) => chart.series.reduce((sum, series) => sum + series.values[index], 0));
  const step = asShares ? 0.25 : tickStep(Math.max(...sums));
  const steps = asShares ? 4 : Math.ceil(Math.max(...sums) / step);
  const ticks = Array.from({ length: steps + 1 }, (_, count) => ({
    part: count / steps,
    label: asShares ? `${100 * count * step}%` : briefWords(count * step),
  }));
  const parts = chart.positions.map((_, index) => (index + 0.5) / sums.length);
  const width = Math.min(80, 0.7 * (chartX(1) - chartX(0)) / sums.length);

  const shapes = drawAxes(chart, parts, ticks);
  sums.forEach((sum, index) => {
    const whole = asShares ? sum : steps * step;
    let below = 0;
    chart.series.forEach((series, number) => {
      const value = series.values[index];
      if (value === 0)
        return;
      const y = chartY((below + value) / whole);
      const box = { x: chartX(parts[index]) - width / 2, y, width, height: chartY(below / whole) - y };
      const text = `${positionWords(chart, index)}: ${timeWords(value)}, ${percentWords(value, sum)} of ${timeWords(sum)}, in ${series.name}`;
      shapes.push(describeShape(shape("rect", { ...box, fill: seriesColour(series, number) }), text, readout));
      below += value;
    });
  });
  return shapes;
}

function chartKey(chart) {
  const entries = chart.series.map((series, number) => {
    const swatch = element("i");
    swatch.style.background = seriesColour(series, number);
    return element("li", {}, swatch, series.name);
  });
  return element("ul", { className: "key" }, ...entries);
}

function addPicture(section, title) {
  const picture = document.getElementById("chart").content.firstElementChild.cloneNode();
  picture.setAttribute("viewBox", `0 0 ${CHART.width} ${CHART.height}`);
  picture.setAttribute("aria-label", title);
  section.content.append(picture);
  return picture;
}

function addChart(chart, parent) {
  const section = addSection(chart.title, [], parent);
  const picture = addPicture(section, chart.title);
  section.content.append(chartKey(chart));
  const readout = addReadout(section, "Point at the chart for its figures.");
  if (chart.kind === "ratios") {
    picture.append(...drawRatios(chart, readout));
    return;
  }
  addModes(section, "What the height shows", [`The ${timeNoun()} itself`, `Shares of the ${timeNoun()}`],
           mode => picture.replaceChildren(...drawStacks(chart, readout, mode === 1)));
}
