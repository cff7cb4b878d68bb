"use strict";
// What the other scripts share; lib/render/html_data.c describes the data. The scripts are joined into one.
// Text reaches the page only through append() and attributes, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);

const routines = data.routines.map(([label, file, line, self, total, calls, callerCount, calleeCount]) =>
  ({ label, file: data.files[file], line, self, total, calls, callerCount, calleeCount, callers: [], callees: [] }));
const routinesByLabel = new Map(routines.map(routine => [routine.label, routine]));

// Sections talk through events: "search" (lower-case text), "choose" (a routine), "source" ({file, line}), "theme".
const tell = (name, detail) => document.dispatchEvent(new CustomEvent("page-" + name, { detail }));
const listen = (name, handler) => document.addEventListener("page-" + name, event => handler(event.detail));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (className, text, onclick) => element("button", { type: "button", className, onclick }, text);
const paragraphs = texts => texts.map(text => element("p", {}, text));

function chooser(label, choices, onchange) {
  const select = element("select", {}, ...choices.map(choice => element("option", {}, choice)));
  select.setAttribute("aria-label", label);
  select.onchange = onchange;
  return select;
}

function addSection(title, remarks, parent = document.querySelector("main")) {
  const root = document.getElementById("section").content.firstElementChild.cloneNode(true);
  const short = title.split(":")[0], id = short.toLowerCase().replace(/\W+/g, "-");
  root.id = document.getElementById(id) ? `${id}-${document.querySelectorAll("section").length}` : id;
  root.querySelector("h2").append(title);
  root.querySelector(".remarks").append(...paragraphs(remarks));
  parent.append(root);
  document.querySelector("nav").append(element("a", { href: "#" + root.id }, short));
  const [status, tools, content] = [".status", ".tools", ".content"].map(part => root.querySelector(part));
  return { root, status, tools, content };
}

// A line that describes what is under the pointer or the keyboard, and otherwise says how to use them.
function addReadout(section, hint) {
  const line = element("p");
  line.setAttribute("aria-live", "polite");
  section.content.append(line);
  const show = text => Object.assign(line, { textContent: text ?? hint, className: text ? "readout" : "readout hint" });
  show();
  return show;
}

function scaled(value, units) {
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; unit++)
    value /= 1000;
  const size = Math.abs(value);
  return `${value.toFixed(size >= 99.95 || unit === 0 ? 0 : size >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

const TIME_UNITS = ["ns", "us", "ms", "s"];
const countWords = count => count.toLocaleString("en-US", { maximumFractionDigits: 1 });
const byteWords = bytes => scaled(bytes, ["B", "kB", "MB", "GB", "TB", "PB"]);
const percentWords = (part, whole) => (whole ? 100 * part / whole : 0).toFixed(1) + "%";
const signed = (value, words) => (value < 0 ? "-" : "+") + words(Math.abs(value));

function timeWords(time) {
  if (time === null)
    return "--";
  return data.unit ? `${countWords(time)} ${data.unit}` : time ? scaled(time, TIME_UNITS) : "0 s";
}

// A function from -1..1 to a colour of the current theme. `family` is "scale" or "frame".
function colourScale(family) {
  const style = getComputedStyle(document.documentElement);
  const [none, low, high] = ["scale-none", family + "-low", family + "-high"].map(name =>
    style.getPropertyValue("--" + name).match(/\w\w/g).map(digits => parseInt(digits, 16)));
  return value => {
    const end = value < 0 ? low : high, weight = Math.min(1, Math.abs(value));
    return `rgb(${none.map((start, i) => Math.round(start + (end[i] - start) * weight))})`;
  };
}

function legend(colour, least, from, to) {
  const strip = element("span", { className: "legend" });
  strip.style.background = `linear-gradient(to right, ${[least, (least + 1) / 2, 1].map(colour)})`;
  return [from, strip, to];
}
