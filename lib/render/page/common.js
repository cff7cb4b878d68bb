
// What the sections share. lib/render/html_data.c describes the data.
// Text reaches the page only through append() and attributes, never as markup.

const firstData = JSON.parse(document.getElementById("data").textContent);

// These belong to the counter that is shown.
let data;
let routines;
let routinesByLabel;
let listeners = new AbortController();

function unpackRoutine([label, file, line, endLine, self, total, inlined, calls, callerCount, calleeCount]) {
  return { label, file: data.files[file], line, endLine, self, total, inlined, calls, callerCount, calleeCount };
}

// The sections that were made of other data stop listening.
function useData(counterData) {
  data = counterData;
  routines = (data.routines ?? []).map(unpackRoutine);
  routinesByLabel = new Map(routines.map(routine => [routine.label, routine]));
  listeners.abort();
  listeners = new AbortController();
}

// In names here, "time" stands for whatever the counter measures. People see this noun.
const timeNoun = () => data.unit.quantity === "time" ? "time" : "cost";
const timeWords = time => amountWords(time, data.unit);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const cssPercent = fraction => 100 * fraction + "%";

// For an axis or a small cell, which has no room for the name of a count.
function briefWords(time, unit = data.unit) {
  if (unit.quantity !== "count")
    return amountWords(time, unit);
  return (time / unit.scale).toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
}

// The events are "address" (see address.js) and "theme".
function announce(name) {
  document.dispatchEvent(new Event("page-" + name));
}

function listen(name, handler) {
  document.addEventListener("page-" + name, () => handler(), { signal: listeners.signal });
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (className, text, onclick) => element("button", { type: "button", className, onclick }, text);
const paragraphs = texts => texts.map(text => element("p", {}, text));
const hint = text => element("p", { className: "hint" }, text);

// A name that has to wrap does so between its parts, if it can.
function breakable(text) {
  const parts = new DocumentFragment();
  for (const part of text.split(/(?<=::|[/\\])/))
    parts.append(...(parts.firstChild ? [element("wbr")] : []), part);
  return parts;
}

function unusedSectionId(name) {
  const id = name.toLowerCase().replace(/\W+/g, "-");
  return document.getElementById(id) ? `${id}-${document.querySelectorAll("section").length}` : id;
}

function sectionLink(root, name) {
  function onclick(event) {
    event.preventDefault();
    changeAddress({ section: root.id });
    root.scrollIntoView();
    root.focus({ preventScroll: true });
  }

  return element("a", { href: "#section=" + root.id, onclick }, name);
}

// The part of the title before a colon names the section in the bar.
function addSection(title, remarks, parent = document.getElementById("sections")) {
  const root = document.getElementById("section").content.firstElementChild.cloneNode(true);
  const name = title.split(":")[0];
  root.id = unusedSectionId(name);
  root.querySelector("h2").append(title);
  root.querySelector(".remarks").append(...paragraphs(remarks));
  parent.append(root);
  document.querySelector("nav").append(sectionLink(root, name));
  return {
    root,
    status: root.querySelector(".status"),
    tools: root.querySelector(".tools"),
    content: root.querySelector(".content"),
  };
}

// A line that describes what is under the pointer or the keyboard. Gives the function that sets its figures, and
// perhaps a name before them, which gives way if room is short. Called with neither, that shows the instructions.
function addReadout(section, instructions) {
  const line = element("p");
  line.setAttribute("aria-live", "polite");
  section.content.append(line);

  function show(figures, name) {
    line.replaceChildren(element("span", {}, figures ?? instructions));
    if (name)
      line.prepend(element("span", { className: "subject" }, name + "  "));
    line.className = figures ? "readout" : "readout hint";
  }

  show();
  return show;
}

// [red, green, blue] of a variable in page.css, under the current theme.
function themeColour(name) {
  const hex = getComputedStyle(document.documentElement).getPropertyValue("--" + name);
  return hex.match(/\w\w/g).map(digits => parseInt(digits, 16));
}

// A function from -1..1 to a colour. `family` is "scale" or "frame".
function colourScale(family) {
  const none = themeColour("scale-none");
  const low = themeColour(family + "-low");
  const high = themeColour(family + "-high");
  return value => {
    const end = value < 0 ? low : high;
    const weight = Math.min(1, Math.abs(value));
    const channels = none.map((start, i) => Math.round(start + (end[i] - start) * weight));
    return `rgb(${channels})`;
  };
}

// A strip of the scale from `least` to 1, between two labels.
function legend(colour, least, leftLabel, rightLabel) {
  const stops = [least, (least + 1) / 2, 1].map(colour);
  const strip = element("span", { className: "legend" });
  strip.style.background = `linear-gradient(to right, ${stops})`;
  return [leftLabel, strip, rightLabel];
}

const differenceLegend = (colour, largestWords) => legend(colour, -1, `${largestWords} less`, `${largestWords} more`);
