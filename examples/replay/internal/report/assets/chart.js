// A chart is step lines in an SVG that stretches to any width. Its labels are HTML,
// so they keep their size. A line has a value for each time of its run's clock.

const ROLE_NAMES = { capacity: "Capacity", borrowed: "Borrowed", guaranteed: "Guarantee", entitled: "Entitlement" };

// Both sides of the SVG's own coordinates.
const SIDE = 1000;

const TIME_STEPS = [
  ...[1, 2, 5, 10, 30],
  ...[1, 2, 5, 10, 30].map((n) => n * MINUTE),
  ...[1, 2, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500, 2000, 10000].map((n) => n * DAY),
];

const multiples = (step, last) => Array.from({ length: Math.floor(last / step + 1e-9) + 1 }, (_, i) => i * step);

// valueTicks returns round values from zero to at least peak.
function valueTicks(peak) {
  const power = 10 ** Math.floor(Math.log10(Math.max(peak / 4, 1)));
  const step = [1, 2, 4, 5, 8, 10].map((n) => n * power).find((n) => 4 * n >= peak);
  return multiples(step, Math.max(Math.ceil(peak / step), 1) * step);
}

// stepAt returns the place of the last time that is not after t.
const stepAt = (times, t) => Math.max(times.findLastIndex((time) => time <= t), 0);

function stepPath(times, values, x, y) {
  return values.map((value, i) => (i === 0 ? `M0 ${y(value)}` : `H${x(times[i])}V${y(value)}`)).join("");
}

// borrowedPath fills the steps between the use and the part of it that is not borrowed.
function borrowedPath(times, borrowed, used, x, y) {
  const block = (i) => `M${x(times[i])} ${y(used[i])}H${x(times[i + 1])}V${y(used[i] - borrowed[i])}H${x(times[i])}Z`;
  return borrowed.slice(0, -1).map((amount, i) => (amount > 0 ? block(i) : "")).join("");
}

function drawLines(lines, end, top) {
  const x = (t) => ((SIDE * t) / end).toFixed(1);
  const y = (value) => (SIDE - (SIDE * value) / top).toFixed(1);
  const filled = lines.filter((line) => line.role === "value").length === 1;
  // The values are drawn last, above the lines that they are held against.
  const paths = lines.toReversed().flatMap(({ role, style, times, values }) => {
    if (role === "borrowed") return svg("path", { class: style, d: borrowedPath(times, values, lines[0].values, x, y) });
    const d = stepPath(times, values, x, y);
    const area = filled && role === "value" && svg("path", { class: `${style} area`, d: `${d}V${SIDE}H0Z` });
    return [area, svg("path", { class: `${style} line`, d })];
  });
  return svg("svg", { viewBox: `0 0 ${SIDE} ${SIDE}`, preserveAspectRatio: "none", "aria-hidden": "true" }, paths);
}

function drawAxes(ticks, end) {
  const compact = new Intl.NumberFormat("en-US", { notation: "compact" });
  const timeStep = TIME_STEPS.find((step) => 8 * step >= end) ?? end;
  return [
    ...ticks.map((value) => html("div", { class: "y", style: `bottom: ${percent(value, ticks.at(-1))}` }, html("span", {}, compact.format(value)))),
    ...multiples(timeStep, end * 0.97).map((t, i) => html("span", { class: i % 2 ? "x odd" : "x", style: `left: ${percent(t, end)}` }, span(t))),
  ];
}

// describeTime says when a reading is from, and whether it is a mean.
function describeTime(lines, t, end) {
  const width = Math.max(...lines.map((line) => line.width));
  if (t >= end) return `At the end, ${moment(end)}`;
  return width > 0 ? `Mean over ${span(width)} from ${moment(t)}` : `At ${moment(t)}`;
}

// addCursor lets a pointer or the keyboard choose a time. It calls read with that
// time, or with null once none is chosen.
function addCursor(plot, times, read) {
  const cursor = plot.appendChild(html("i", { class: "cursor", hidden: "" }));
  const last = times.length - 1;
  let step = 0;
  const moveTo = (to) => {
    step = Math.min(Math.max(to, 0), last);
    cursor.hidden = false;
    cursor.style.left = percent(times[step], times[last]);
    plot.setAttribute("aria-valuenow", times[step]);
    plot.setAttribute("aria-valuetext", read(times[step]));
  };
  const leave = () => {
    cursor.hidden = true;
    read(null);
  };
  const point = (event) => {
    const box = plot.getBoundingClientRect();
    moveTo(stepAt(times, (times[last] * (event.clientX - box.left)) / (box.width - 1)));
  };
  plot.addEventListener("pointerdown", point);
  plot.addEventListener("pointermove", point);
  plot.addEventListener("pointerleave", () => document.activeElement === plot || leave());
  plot.addEventListener("focus", () => moveTo(step));
  plot.addEventListener("blur", leave);
  plot.addEventListener("keydown", (event) => {
    const stride = Math.ceil(times.length / 20);
    const to = { ArrowLeft: step - 1, ArrowRight: step + 1, PageDown: step - stride, PageUp: step + stride, Home: 0, End: last }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    moveTo(to);
  });
}

// drawPlot returns the plot, and its readout, which is also the legend.
function drawPlot(chart, lines, end) {
  const ticks = valueTicks(Math.max(...lines.flatMap((line) => line.values)));
  const slider = { role: "slider", tabindex: 0, "aria-label": chart.title, "aria-valuemin": 0, "aria-valuemax": end, "aria-valuenow": 0 };
  const plot = html("div", { class: "plot", ...slider }, drawAxes(ticks, end), drawLines(lines, end, ticks.at(-1)));
  const readout = html("p", { class: "legend readout" });
  const read = (t) => {
    const value = ({ times, values }) => (t > times.at(-1) ? "ended" : number(values[stepAt(times, t)]));
    const entries = lines.map((line) => html("span", { class: `key ${line.style}` }, `${line.name} `, t !== null && html("b", {}, value(line)), " "));
    readout.replaceChildren(...entries, t === null ? "" : html("span", { class: "when" }, describeTime(lines, t, end)));
    return readout.textContent;
  };
  read(null);
  addCursor(plot, [...new Set([...lines.flatMap((line) => line.times), end])].sort((a, b) => a - b), read);
  return [plot, readout];
}

// drawBars shows the one state of a run in which nothing changes.
function drawBars(lines) {
  const peak = Math.max(...lines.map((line) => line.values.at(-1)));
  return lines.map(({ name, style, values }) =>
    html("p", { class: `meter ${style}` },
      html("span", {}, name), html("b", {}, number(values.at(-1))), html("i", { class: "bar", style: `width: ${percent(values.at(-1), peak)}` })));
}

function drawChart(chart, data) {
  const { clocks } = data.charts;
  const end = Math.max(...clocks.map((clock) => clock.times.at(-1)));
  const compared = data.runs.length > 1 && !chart.resource;
  const lines = chart.lines.map((line) => {
    const isValue = line.role === "value";
    const ownName = isValue ? chart.label : ROLE_NAMES[line.role];
    return { ...line, ...clocks[line.run], name: isValue && compared ? data.runs[line.run] : ownName, style: isValue ? `run${line.run}` : line.role };
  });
  const still = clocks.every((clock) => clock.times.length <= 2) && lines.every(({ values }) => values[0] === values.at(-1));
  const caption = html("figcaption", {}, html("b", {}, chart.title), " ", html("small", {}, chart.note ?? (compared && chart.label)));
  return html("figure", { class: still ? "still" : "" }, caption, still ? drawBars(lines) : drawPlot(chart, lines, end));
}

