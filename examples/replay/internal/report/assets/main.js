// All that the reader has chosen is one state. It is kept with the page's entry in the
// browser's history, and every control and view is drawn from it, so they always agree.

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const data = await unpack(find("#data").dataset.gzip);
const table = new JobTable(data);
const resources = [...new Set(data.charts.quotas.map((chart) => chart.resource))];

const worstFirst = data.jobs.runs[0].wait?.some(Boolean) ? "-wait" : "-state";
let state = { run: 0, figure: 0, resource: resources[0] ?? "", search: "", similar: false, sort: worstFirst, page: 0, job: "", ...history.state };
if (state.run >= data.runs.length) state.run = 0; // the file was written again
let shown = {};

function showQuotas() {
  const charts = data.charts.quotas.filter((chart) => chart.resource === state.resource && chart.lines[0].run === state.run);
  find("#quotas .charts")?.replaceChildren(...charts.map((chart) => drawChart(chart, data)));
}

// show draws what has changed since it was last called.
function show() {
  const changed = (...keys) => keys.some((key) => state[key] !== shown[key]);
  for (const control of findAll("[data-state]")) {
    const value = String(state[control.dataset.state]);
    if (control.value !== value) control.value = value;
  }
  for (const part of findAll("[data-of-run]")) part.hidden = Number(part.dataset.ofRun) !== state.run;
  for (const part of findAll("[data-of-figure]")) part.hidden = Number(part.dataset.ofFigure) !== state.figure;
  if (changed("run", "resource")) showQuotas();
  if (changed("run")) table.showColumns(state.run);
  if (changed("run", "search", "similar", "sort")) table.select(state);
  if (changed("run", "search", "similar", "sort", "page")) table.showPage(state.page);
  if (changed("job")) showStory(data, state.job);
  shown = state;
}

function update(changes) {
  state = { ...state, ...changes };
  show();
  history.replaceState(state, "");
}

document.addEventListener("input", ({ target }) => {
  const key = target.dataset.state;
  const value = typeof state[key] === "number" ? Number(target.value) : target.value;
  update(key === "search" ? { search: value, similar: false, page: 0 } : { [key]: value });
});

document.addEventListener("click", ({ target }) => {
  const job = target.closest("[data-job]")?.dataset.job;
  const column = target.dataset.sort;
  if (job !== undefined) update({ job });
  if (column !== undefined) update({ sort: table.sortAfterClick(state.sort, column), page: 0 });
  if (target.id === "close" || target.id === "story") update({ job: "" });
});

find("#previous").addEventListener("click", () => update({ page: table.clamp(table.clamp(state.page) - 1) }));
find("#next").addEventListener("click", () => update({ page: table.clamp(state.page + 1) }));
find("#similar").addEventListener("click", () => {
  update({ similar: true });
  find("#search").focus();
});
find("#story").addEventListener("close", ({ target }) => target.open || update({ job: "" }));
// A link to a section makes a new entry in the history, which needs the state too.
addEventListener("hashchange", () => update({}));
addEventListener("pageshow", show);

find("[data-state=resource]")?.append(...resources.map((name) => html("option", { value: name }, name)));
find("#cluster .charts").append(...data.charts.cluster.map((chart) => drawChart(chart, data)));
show();
