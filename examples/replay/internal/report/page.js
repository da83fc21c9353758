"use strict";

// The table shows one page of rows at a time, and writes only through
// textContent, so that nothing in a workload is ever read as markup.
const pageSize = 100;
const byId = (id) => document.getElementById(id);
const grouped = (n) => n.toLocaleString("en-US");

function span(seconds) {
  if (seconds === Infinity) return "never";
  if (seconds < 60) return Number(seconds.toPrecision(3)) + "s";
  const [small, perLarge, units] = seconds < 3600 ? [1, 60, "ms"] : seconds < 172800 ? [60, 60, "hm"] : [3600, 24, "dh"];
  const n = Math.round(seconds / small);
  return Math.floor(n / perLarge) + units[0] + (n % perLarge ? " " + (n % perLarge) + units[1] : "");
}

async function unpack(packed) {
  const binary = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

function columnsOf(jobs) {
  const text = (title, places, style) => ({ title, style, places, value: (i) => jobs.texts[places[i]], show: String });
  const number = (title, value, show = grouped) => ({ title, style: "number", value, show });
  return [
    { title: "Job", value: (i) => jobs.name[i], show: String },
    text("Quota", jobs.quota),
    number("Priority", (i) => jobs.priority[i]),
    number("Tasks", (i) => jobs.tasks[i]),
    number("Submitted", (i) => jobs.submit[i], span),
    ...jobs.runs.flatMap((run) => [
      text("State", run.state),
      number("Wait", (i) => (run.wait[i] < 0 ? Infinity : run.wait[i]), span),
      number("Evictions", (i) => run.evictions[i]),
      text("Why it waited", run.why, "long"),
    ]),
  ];
}

function start(jobs) {
  const columns = columnsOf(jobs);
  const searched = columns.filter((c) => c.places);
  const names = (jobs.name ?? []).map((name) => name.toLowerCase());
  const texts = (jobs.texts ?? []).map((text) => text.toLowerCase());
  const order = names.map((_, i) => i);
  let matches = order;
  let first = 0;

  function draw() {
    const body = document.createElement("tbody");
    for (const i of matches.slice(first, first + pageSize)) {
      const row = body.insertRow();
      for (const c of columns) Object.assign(row.insertCell(), { className: c.style ?? "", textContent: c.show(c.value(i)) });
    }
    byId("jobs").tBodies[0].replaceWith(body);
    const last = first + body.rows.length;
    byId("count").textContent = last ? `${grouped(first + 1)} to ${grouped(last)} of ${grouped(matches.length)}` : "No job matches";
    byId("previous").disabled = first === 0;
    byId("next").disabled = last === matches.length;
  }

  function search() {
    matches = order;
    for (const word of byId("search").value.toLowerCase().split(/\s+/).filter(Boolean)) {
      const found = texts.map((text) => text.includes(word));
      matches = matches.filter((i) => names[i].includes(word) || searched.some((c) => found[c.places[i]]));
    }
    first = 0;
    draw();
  }

  function sort(column, heading) {
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : column.style === "number";
    for (const other of byId("columns").cells) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
    const values = names.map((_, i) => column.value(i));
    order.sort((a, b) => (descending ? -1 : 1) * ((values[a] > values[b]) - (values[b] > values[a])) || a - b);
    search();
  }

  for (const column of columns) {
    const heading = Object.assign(document.createElement("th"), { scope: "col", className: column.style ?? "" });
    heading.append(Object.assign(document.createElement("button"), { textContent: column.title, onclick: () => sort(column, heading) }));
    byId("columns").append(heading);
  }
  byId("search").oninput = search;
  byId("previous").onclick = () => { first -= pageSize; draw(); };
  byId("next").onclick = () => { first += pageSize; draw(); };
  search();
}

if (byId("jobs").dataset.gzip) unpack(byId("jobs").dataset.gzip).then(start);
else start(JSON.parse(byId("data").textContent));
