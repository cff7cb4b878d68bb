
// The chooser of counters. lib/render/html_counters.c describes their data.

async function unpackCounter(packed) {
  const bytes = Uint8Array.from(atob(packed), letter => letter.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(text).json();
}

// The header's first line is the title, which all counters share.
function summaryOf({ header, warnings }) {
  const parts = paragraphs(header.slice(1));
  if (warnings.length > 0) {
    const list = element("ul", { className: "warnings" }, ...warnings.map(text => element("li", {}, text)));
    list.setAttribute("aria-label", "Warnings");
    parts.push(list);
  }
  return parts;
}

function addCounterChooser(counters, show) {
  const summary = document.querySelector("#summary > div");
  const firstSummary = [...summary.children];
  const select = chooser("Counter", counters.map(counter => counter.name), choose);
  select.id = "counter";
  select.selectedIndex = counters.findIndex(counter => counter.packed === null);
  document.getElementById("search").before(element("label", {}, "Counter ", select));

  async function choose() {
    const index = select.selectedIndex;
    const { packed } = counters[index];
    const counterData = packed ? await unpackCounter(packed) : firstData;
    const chosenAgainMeanwhile = select.selectedIndex !== index;
    if (chosenAgainMeanwhile)
      return;
    summary.replaceChildren(...(packed ? summaryOf(counterData) : firstSummary));
    show(counterData);
  }
}
