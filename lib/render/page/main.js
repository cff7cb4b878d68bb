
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

function followSearch() {
  const search = document.getElementById("search");
  search.oninput = () => announce("search", search.value.trim().toLowerCase());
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
  document.querySelector("main").append(pair);
  return pair;
}

function addSections() {
  const [firstTable, ...otherTables] = data.tables;
  if (data.flame)
    addFlame(data.flame);

  const routinePair = addPair(firstTable, data.graph);
  if (firstTable)
    addTable(firstTable, routinePair);
  if (data.graph)
    addCallers(data.graph, routinePair);

  const gridPair = addPair(data.heatMap, data.messages);
  if (data.heatMap)
    addHeatMap(data.heatMap, gridPair);
  if (data.messages)
    addMessages(data.messages, gridPair);

  if (data.sources)
    addSources(data.sources);
  for (const table of otherTables)
    addTable(table);
}

document.getElementById("plain").remove();
document.getElementById("bar").hidden = false;
followTheme();
followSearch();
addSections();
