"use strict";
// The scripts are joined into one, in the order of lib/render/html.c.

// Amounts in words, by the rules of lib/document/amount.h. Only the commas in counts are the page's own.

const TIME_MULTIPLES = { names: ["ns", "us", "ms", "s"], zero: "0 s", wholeBase: false };
const BYTE_MULTIPLES = { names: ["B", "kB", "MB", "GB", "TB", "PB"], zero: "0 B", wholeBase: true };

function roundHalfToEven(number) {
  const rounded = Math.round(number);
  const halfway = rounded - number === 0.5;
  return halfway && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

// The divisor is a power of ten. One operation scales the amount, so that one exactly halfway stays so.
function roundedWords(amount, divisor, decimals) {
  const power = 10 ** decimals;
  const steps = divisor > power ? amount / (divisor / power) : amount * (power / divisor);
  return (roundHalfToEven(steps) / power).toFixed(decimals);
}

function decimalsForThreeDigits(number) {
  if (number >= 99.95)
    return 0;
  return number >= 9.995 ? 1 : 2;
}

function wordsInMultiples(amount, { names, zero, wholeBase }) {
  if (amount === 0)
    return zero;
  let index = 0;
  while (index + 1 < names.length && Math.abs(amount) / 1000 ** index >= 999.5)
    index++;
  const divisor = 1000 ** index;
  const decimals = wholeBase && index === 0 ? 0 : decimalsForThreeDigits(Math.abs(amount) / divisor);
  return `${roundedWords(amount, divisor, decimals)} ${names[index]}`;
}

function countWords(count) {
  let digits = { maximumFractionDigits: Math.abs(count) >= 10 ? 1 : 2 };
  if (Math.abs(count) < 1)
    digits = { maximumSignificantDigits: 2 };
  return count.toLocaleString("en-US", { ...digits, roundingMode: "halfEven" });
}

const byteWords = bytes => wordsInMultiples(bytes, BYTE_MULTIPLES);

function amountWords(amount, unit) {
  if (amount === null)
    return "--";
  if (unit.quantity === "time")
    return wordsInMultiples(amount, TIME_MULTIPLES);
  if (unit.quantity === "bytes")
    return byteWords(amount);
  return `${countWords(amount / unit.scale)} ${unit.counted}`.trimEnd();
}

// What a table's heading says of its scale: "times in ms", "cycles".
const scaleWords = (name, unit) => unit.quantity === "time" ? `times in ${name}` : name;

const percentWords = (part, whole) => roundedWords(whole ? 100 * part / whole : 0, 1, 1) + "%";

// `words` is one of the functions above.
const signedWords = (value, words) => (value < 0 ? "-" : "+") + words(Math.abs(value));

// The number in a cell, or null if it has none.
function parseNumber(text) {
  const number = parseFloat(text.replaceAll(",", ""));
  return Number.isNaN(number) ? null : number;
}
