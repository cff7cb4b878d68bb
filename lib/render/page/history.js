
// The charts of `history`, one at a time, chosen by benchmark and routine.

const LETTERS_ACROSS = 48; // of the chart's axis, in its largest type
const LONGEST_COMMIT_LABEL = 14;

const shortCommit = label => /^[0-9a-f]{12,}$/.test(label) ? label.slice(0, 8) : label;

// Tags such as "release-1.2" differ at their ends.
function axisLabel(label) {
  const short = shortCommit(label);
  return short.length > LONGEST_COMMIT_LABEL ? "…" + short.slice(1 - LONGEST_COMMIT_LABEL) : short;
}

function drawHistory(chart, readout) {
  const { points, unit } = chart;
  const words = amount => amountWords(amount, unit);
  const largest = Math.max(...points.map(({ mean, error }) => mean + error)) || 1;
  const step = tickStep(largest);
  const steps = Math.ceil(largest / step);
  const x = index => chartX((index + 0.5) / points.length);
  const y = amount => chartY(Math.max(0, amount) / (steps * step));
  const ticks = Array.from({ length: steps + 1 }, (_, count) => ({ part: count / steps, label: briefWords(count * step, unit) }));

  const shapes = drawAxes({ axis: `${chart.axis} by commit` }, [], ticks);
  const longest = Math.max(...points.map(({ label }) => axisLabel(label).length));
  const labelStride = Math.ceil(points.length * (longest + 1) / LETTERS_ACROSS);
  const stroke = "var(--series-0)";
  points.forEach(({ label, mean, error, mark }, index) => {
    const across = { x1: x(index), x2: x(index) };
    if (index % labelStride === Math.floor(labelStride / 2) && index + labelStride / 2 <= points.length)
      shapes.push(shape("text", { x: x(index), y: chartY(0) + 17, "text-anchor": "middle" }, axisLabel(label)));
    if (mark)
      shapes.push(shape("line", { class: "reference step", ...across, y1: chartY(0), y2: chartY(1), stroke: "var(--scale-high)" }));
    if (mean === null)
      return;
    const before = points[index - 1]?.mean ?? null;
    if (before !== null)
      shapes.push(shape("line", { x1: x(index - 1), y1: y(before), x2: x(index), y2: y(mean), stroke }));
    if (error !== null)
      shapes.push(shape("line", { class: "error", ...across, y1: y(mean - error), y2: y(mean + error), stroke, "stroke-width": 2 }));
    const figures = `${label}: ${words(mean)}${error === null ? "" : " ± " + words(error)}${mark ? ", " + mark : ""}`;
    shapes.push(describeShape(shape("circle", { cx: x(index), cy: y(mean), r: 3.5, fill: stroke }), figures, readout));
  });
  return shapes;
}

// The chart's figures, for paper and for those who cannot point.
function historyTable({ points, unit }) {
  const words = amount => amountWords(amount, unit);
  const columns = [{ heading: "commit", kind: "name" }, ...["mean", "error", "change"].map(heading => ({ heading, kind: "number" })),
                   { heading: "", kind: "text" }];
  const rows = points.map(({ label, mean, error, mark }, index) => {
    const before = points[index - 1]?.mean;
    const change = before && mean !== null ? signedWords(mean - before, part => percentWords(part, before)) : "";
    return makeRow(columns, [shortCommit(label), words(mean), words(error), change, mark ?? ""]);
  });
  return makeTable(columns, rows);
}

// The chart that a row of `history --steps` is about, if the page has it.
function chartOfStep(columns, texts) {
  const textOf = wanted => texts[columns.findIndex(({ key }) => key === wanted)];
  const title = textOf("name") === "(whole run)" ? "Whole run" : textOf("name");
  return data.charts.find(chart => chart.title === title && chart.benchmark === (textOf("benchmark") ?? chart.benchmark));
}

function chartLink(chart, text) {
  return button("link", breakable(text), () => {
    changeAddress({ benchmark: chart.benchmark, charted: chart.title });
    document.getElementById("by-commit").scrollIntoView({ block: "nearest" });
  });
}

// That of the largest step, if steps are listed.
function firstChart() {
  const steps = data.tables.find(({ key }) => key === "steps");
  const ofSteps = (steps?.rows ?? []).map(row => chartOfStep(steps.columns, unpackRow(row).cells));
  return ofSteps.find(Boolean) ?? data.charts[0];
}

function addHistory(charts) {
  const section = addSection("By commit", ["Bars are standard errors. A dashed line marks a step, and a gap a commit without the routine. " +
                                           "Only the heaviest routines are offered."]);
  const picture = addPicture(section, "By commit");
  const readout = addReadout(section, "Point at the chart for its figures.");
  const figures = scroller("Figures of the chart");
  section.content.append(figures);
  const first = firstChart();
  const benchmarks = [...new Set(charts.map(chart => chart.benchmark))];
  const benchmarkChooser = chooser("Benchmark", benchmarks, () => changeAddress({ benchmark: benchmarks[benchmarkChooser.selectedIndex] }));
  benchmarkChooser.hidden = benchmarks.length === 1;
  let offered;
  const routineChooser = chooser("Routine", [], () => changeAddress({ charted: offered[routineChooser.selectedIndex].title }));
  section.tools.append(benchmarkChooser, routineChooser);

  follow(["benchmark", "charted"], (wanted, title) => {
    const benchmark = benchmarks.includes(wanted) ? wanted : first.benchmark;
    offered = charts.filter(chart => chart.benchmark === benchmark);
    const chart = offered.find(other => other.title === (title ?? first.title)) ?? offered[0];
    benchmarkChooser.selectedIndex = benchmarks.indexOf(benchmark);
    routineChooser.replaceChildren(...offered.map(other => element("option", {}, other.title)));
    routineChooser.selectedIndex = offered.indexOf(chart);
    section.root.querySelector("h2").textContent =
      `By commit: ${chart.title}, ${chart.axis}${benchmarks.length > 1 ? " in benchmark " + benchmark : ""}`;
    picture.replaceChildren(...drawHistory(chart, readout));
    figures.replaceChildren(historyTable(chart));
  });
}
