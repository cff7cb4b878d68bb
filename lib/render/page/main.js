
// Replaces the plain tables with the sections that have data.

const THEME_KEY = "profkit-theme";

// A viewer may forbid storage. Then the choice lasts as long as the page.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

// The reader's choice, else the system's. Paper is always light.
function followTheme() {
  const toggle = document.getElementById("theme");
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  let chosen = withStorage(storage => storage.getItem(THEME_KEY));
  const wantsDark = () => chosen ? chosen === "dark" : prefersDark.matches;

  function setDark(dark) {
    document.documentElement.classList.toggle("dark", dark);
    toggle.setAttribute("aria-pressed", dark);
    announce("theme");
  }

  toggle.onclick = () => {
    chosen = wantsDark() ? "light" : "dark";
    withStorage(storage => storage.setItem(THEME_KEY, chosen));
    setDark(wantsDark());
  };
  prefersDark.onchange = () => setDark(wantsDark() && !matchMedia("print").matches);
  addEventListener("beforeprint", () => {
    setDark(false);
    fitTablesToPaper();
  });
  addEventListener("afterprint", () => setDark(wantsDark()));
  setDark(wantsDark());
}

// Keeps the section in the middle of the window where it is, while `change` resizes or remakes sections.
function keepingPlace(change) {
  const main = document.querySelector("main");
  const sections = [...document.querySelectorAll("section")];
  const inView = sections.find(section => section.getBoundingClientRect().bottom > innerHeight / 2) ?? sections.at(-1);
  const barBottom = document.getElementById("bar").offsetHeight;
  const top = inView?.getBoundingClientRect().top;
  const wasScrolled = scrollY > 0;
  change();

  main.style.minHeight = "";
  const box = document.getElementById(inView?.id)?.getBoundingClientRect();
  if (!wasScrolled || !box)
    return;
  const wouldLeave = top + box.height < innerHeight / 2;
  const wanted = scrollY + box.top - (wouldLeave ? Math.max(top, barBottom) : top);
  main.style.minHeight = wanted + innerHeight - barBottom + "px";
  scrollTo({ top: wanted, behavior: "instant" });
}

// One search is one step for Back, however many keys it took.
function followSearch() {
  const search = document.getElementById("search");
  let typed = null;
  search.oninput = () => {
    const amends = typed === location.hash && search.value !== "";
    keepingPlace(() => changeAddress({ search: search.value || null }, amends));
    typed = search.value ? location.hash : null;
  };
  const show = () => search.value = readAddress().get("search") ?? "";
  addEventListener("popstate", show);
  show();
  addEventListener("keydown", event => {
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus({ preventScroll: true });
    }
  });
}

// A parent for sections that stand side by side.
function addRow(className) {
  const row = element("div", { className });
  document.getElementById("sections").append(row);
  return row;
}

const addPair = (leftData, rightData) => addRow(leftData && rightData ? "pair" : "");

function addSections() {
  const summaryRow = addRow("halves");
  for (const table of data.tables.filter(isSummary))
    addTable(table, summaryRow);

  const chartRow = addRow("halves");
  if (data.charts[0]?.kind === "history")
    addHistory(data.charts);
  else
    data.charts.forEach(chart => addChart(chart, chartRow));

  const [firstTable, ...otherTables] = data.tables.filter(table => !isSummary(table));
  const frames = data.flame ? buildFrames(data.flame) : [];
  if (data.flame)
    addFlame(data.flame, frames);

  const routinePair = addPair(firstTable, data.graph);
  if (firstTable)
    addTable(firstTable, routinePair);
  if (data.graph)
    addCallers(data.graph, frames, routinePair);

  const gridPair = addPair(data.heatMap, firstData.messages);
  if (data.heatMap)
    addHeatMap(data.heatMap, gridPair);
  if (firstData.messages)
    addMessages(firstData.messages, gridPair);

  if (data.sources)
    addSources(data.sources);
  for (const table of otherTables)
    addTable(table);
  document.body.classList.toggle("one-section", document.querySelectorAll("section").length === 1);
}

// The bar's links may take several lines, and what is scrolled to must not lie under them.
function measureBar() {
  document.documentElement.style.setProperty("--bar-height", document.getElementById("bar").offsetHeight + "px");
}

function showCounter(counterData) {
  keepingPlace(() => {
    document.getElementById("sections").replaceChildren();
    document.querySelector("nav").replaceChildren();
    useData(counterData);
    addSections();
  });
  measureBar();
}

// After a reload or Back, the browser knows the place better.
function goToLinkedSection() {
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate")
    document.getElementById(readAddress().get("section"))?.scrollIntoView();
}

document.getElementById("plain").remove();
document.getElementById("bar").hidden = false;
followTheme();
followSearch();
addEventListener("resize", measureBar);
showCounter(firstData);
if (firstData.counters)
  addCounterChooser(firstData.counters, showCounter).then(goToLinkedSection);
else
  goToLinkedSection();
