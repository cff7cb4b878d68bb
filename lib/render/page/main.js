
// Replaces the plain tables with the sections that have data.

function followTheme() {
  const toggle = document.getElementById("theme"), preference = matchMedia("(prefers-color-scheme: dark)");
  const darken = dark => {
    toggle.setAttribute("aria-pressed", document.documentElement.classList.toggle("dark", dark));
    tell("theme");
  };
  toggle.onclick = () => darken(!document.documentElement.classList.contains("dark"));
  preference.onchange = () => darken(preference.matches);
  darken(preference.matches);
}

function followSearch() {
  const search = document.getElementById("search");
  search.oninput = () => tell("search", search.value.trim().toLowerCase());
  addEventListener("keydown", event => {
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
    }
  });
}

// Adds a section for each [add, data] that has data, side by side if both have.
function addPair(...parts) {
  const present = parts.filter(([, part]) => part), pair = element("div", { className: present.length > 1 ? "pair" : "" });
  document.querySelector("main").append(pair);
  present.forEach(([add, part]) => add(part, pair));
}

function addSections() {
  const [first, ...others] = data.tables;
  if (data.flame)
    addFlame(data.flame);
  addPair([addTable, first], [addCallers, data.graph]);
  addPair([addHeatMap, data.heatMap], [addMessages, data.messages]);
  if (data.sources)
    addSources(data.sources);
  others.forEach(table => addTable(table));
}

document.getElementById("plain").remove();
document.getElementById("bar").hidden = false;
followTheme();
followSearch();
addSections();
