
// The charts of `history`, one at a time, chosen by benchmark and routine. The first is shown by default.

const MOST_COMMIT_LABELS = 6;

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
  const stroke = "var(--series-0)";
  points.forEach(({ label, mean, error, mark }, index) => {
    const across = { x1: x(index), x2: x(index) };
    if (index % Math.ceil(points.length / MOST_COMMIT_LABELS) === 0)
      shapes.push(shape("text", { x: x(index), y: chartY(0) + 17, "text-anchor": "middle" }, label.slice(0, 8)));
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

function addHistory(charts) {
  const section = addSection("By commit", ["Bars are standard errors, and dashed lines steps. Only the heaviest routines are offered. " +
                                           "A gap is a commit where one is absent or very light. The table does not follow these choices."]);
  const picture = addPicture(section, "By commit");
  const readout = addReadout(section, "Point at the chart for its figures.");
  const benchmarks = [...new Set(charts.map(chart => chart.benchmark))];
  const benchmarkChooser = chooser("Benchmark", benchmarks, () => changeAddress({ benchmark: benchmarks[benchmarkChooser.selectedIndex] }));
  let offered;
  const routineChooser = chooser("Routine", [], () => changeAddress({ charted: offered[routineChooser.selectedIndex].title }));
  routineChooser.style.maxWidth = "14em";
  section.tools.append(benchmarkChooser, routineChooser);

  follow(["benchmark", "charted"], (benchmark, title) => {
    benchmarkChooser.selectedIndex = Math.max(0, benchmarks.indexOf(benchmark));
    offered = charts.filter(chart => chart.benchmark === benchmarks[benchmarkChooser.selectedIndex]);
    routineChooser.replaceChildren(...offered.map(chart => element("option", {}, chart.title)));
    routineChooser.selectedIndex = Math.max(0, offered.findIndex(chart => chart.title === title));
    picture.replaceChildren(...drawHistory(offered[routineChooser.selectedIndex], readout));
  });
}
