
// Replaces the plain tables with the sections that have data.

function followTheme() {
  const classes = document.documentElement.classList;
  const toggle = document.getElementById("theme");
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");

  function setDark(dark) {
    classes.toggle("dark", dark);
    toggle.setAttribute("aria-pressed", dark);
    announce("theme");
  }

  toggle.onclick = () => setDark(!classes.contains("dark"));
  prefersDark.onchange = () => setDark(prefersDark.matches);
  setDark(prefersDark.matches);
}

function announceSearch() {
  announce("search", document.getElementById("search").value.trim().toLowerCase());
}

function followSearch() {
  const search = document.getElementById("search");
  search.oninput = announceSearch;
  addEventListener("keydown", event => {
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
    }
  });
}

// A parent for two sections, which stand side by side if both have data.
function addPair(leftData, rightData) {
  const pair = element("div", { className: leftData && rightData ? "pair" : "" });
  document.getElementById("sections").append(pair);
  return pair;
}

function addSections() {
  const isSummary = table => table.key === "summary" || table.key === "advice";
  for (const table of data.tables.filter(isSummary))
    addTable(table);

  if (data.charts.length > 0) {
    const row = element("div", { className: "charts" });
    document.getElementById("sections").append(row);
    for (const chart of data.charts)
      addChart(chart, row);
  }

  const [firstTable, ...otherTables] = data.tables.filter(table => !isSummary(table));
  if (data.flame)
    addFlame(data.flame);

  const routinePair = addPair(firstTable, data.graph);
  if (firstTable)
    addTable(firstTable, routinePair);
  if (data.graph)
    addCallers(data.graph, routinePair);

  const gridPair = addPair(data.heatMap, firstData.messages);
  if (data.heatMap)
    addHeatMap(data.heatMap, gridPair);
  if (firstData.messages)
    addMessages(firstData.messages, gridPair);

  if (data.sources)
    addSources(data.sources);
  for (const table of otherTables)
    addTable(table);
}

// The search, the chosen routine and the section in view stay.
function showCounter(counterData) {
  const sections = document.getElementById("sections");
  const chosenLabel = sections.querySelector("h3")?.textContent;
  const barBottom = document.getElementById("bar").offsetHeight;
  const inView = [...sections.querySelectorAll("section")].find(section => section.getBoundingClientRect().bottom > barBottom);
  const top = inView?.getBoundingClientRect().top;
  const wasScrolled = scrollY > 0;

  sections.replaceChildren();
  document.querySelector("nav").replaceChildren();
  useData(counterData);
  addSections();
  announceSearch();
  if (routinesByLabel.has(chosenLabel))
    announce("choose", routinesByLabel.get(chosenLabel));
  const successor = document.getElementById(inView?.id);
  if (wasScrolled && successor)
    scrollBy({ top: successor.getBoundingClientRect().top - top, behavior: "instant" });
}

document.getElementById("plain").remove();
document.getElementById("bar").hidden = false;
followTheme();
followSearch();
useData(firstData);
addSections();
if (firstData.counters)
  addCounterChooser(firstData.counters, showCounter);
