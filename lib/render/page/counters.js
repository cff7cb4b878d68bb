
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

// Zooms, sorts and lines belong to one counter's data.
function chooseCounter(name) {
  const lasting = ["search", "routine", "section"];
  const others = [...readAddress().keys()].filter(key => !lasting.includes(key));
  changeAddress({ ...Object.fromEntries(others.map(key => [key, null])), counter: name });
}

// Gives a promise that is kept once the counter in the address is shown.
function addCounterChooser(counters, show) {
  const summary = document.querySelector("#summary > div");
  const firstSummary = [...summary.children];
  const first = counters.find(counter => counter.packed === null);
  const select = chooser("Counter", counters.map(counter => counter.name), () => {
    const counter = counters[select.selectedIndex];
    chooseCounter(counter === first ? null : counter.name);
  });
  select.id = "counter";
  document.getElementById("search").before(element("label", {}, "Counter ", select));
  measureBar();
  let wanted = first;

  async function followAddress() {
    const counter = counters.find(({ name }) => name === readAddress().get("counter")) ?? first;
    select.selectedIndex = counters.indexOf(counter);
    if (counter === wanted)
      return;
    wanted = counter;
    const counterData = counter.packed ? await unpackCounter(counter.packed) : firstData;
    const chosenAgainMeanwhile = wanted !== counter;
    if (chosenAgainMeanwhile)
      return;
    summary.replaceChildren(...(counter.packed ? summaryOf(counterData) : firstSummary));
    show(counterData);
  }

  // Unlike the sections, it outlasts each counter's data.
  document.addEventListener("page-address", followAddress);
  return followAddress();
}
