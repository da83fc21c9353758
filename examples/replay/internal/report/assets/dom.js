// Elements are made only here. A string among the children is always text, never markup.

const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];

// fill sets attributes, and appends the children that are not empty.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// jobButton opens a job's story.
const jobButton = (name, label = name) => html("button", { type: "button", class: "job", "data-job": name }, label);

const percent = (part, whole) => `${whole > 0 ? (100 * part) / whole : 0}%`;

